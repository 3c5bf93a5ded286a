setup: |
  import cv2
  import numpy as np
  image = np.zeros((20, 20), np.uint8)
  image[5:12, 5:12] = 255
  points = np.float32([[1, 1], [9, 1], [9, 9], [1, 9]])
entries:
  - in: opencv-python-headless 3.0
    why: constants and functions lost their prefix CV
    move:
      cv2.CV_AA: cv2.LINE_AA
      cv2.CV_LOAD_IMAGE_COLOR: cv2.IMREAD_COLOR
      cv2.CV_LOAD_IMAGE_GRAYSCALE: cv2.IMREAD_GRAYSCALE
      cv2.CV_LOAD_IMAGE_UNCHANGED: cv2.IMREAD_UNCHANGED
      cv2.cv.BoxPoints: cv2.boxPoints
      cv2.cv.CV_FOURCC: cv2.VideoWriter_fourcc
      cv2.cv.CV_FILLED: cv2.FILLED
      cv2.cv.CV_HAAR_SCALE_IMAGE: cv2.CASCADE_SCALE_IMAGE
      cv2.cv.CV_CAP_PROP_FPS: cv2.CAP_PROP_FPS
      cv2.cv.CV_CAP_PROP_FRAME_WIDTH: cv2.CAP_PROP_FRAME_WIDTH
      cv2.cv.CV_CAP_PROP_FRAME_HEIGHT: cv2.CAP_PROP_FRAME_HEIGHT
      cv2.cv.CV_CAP_PROP_FRAME_COUNT: cv2.CAP_PROP_FRAME_COUNT
      cv2.cv.CV_CAP_PROP_POS_FRAMES: cv2.CAP_PROP_POS_FRAMES
      cv2.cv.CV_CAP_PROP_POS_MSEC: cv2.CAP_PROP_POS_MSEC
      cv2.cv.CV_CAP_PROP_FOURCC: cv2.CAP_PROP_FOURCC
      cv2.cv.CV_HOUGH_GRADIENT: cv2.HOUGH_GRADIENT
      cv2.cv.CV_INTER_AREA: cv2.INTER_AREA
      cv2.cv.CV_INTER_CUBIC: cv2.INTER_CUBIC
      cv2.cv.CV_INTER_LINEAR: cv2.INTER_LINEAR
    before: cv2.cv.CV_FOURCC(*'XVID')
    after: cv2.VideoWriter_fourcc(*'XVID')
  - in: opencv-python-headless 3.0
    why: drawKeypoints and kmeans take an array for their result, which may be None
    error: drawKeypoints\(\) missing required argument 'outImage'|kmeans\(\) missing required argument 'flags'
    rewrite:
      cv2.drawKeypoints($i, $k, $$rest): cv2.drawKeypoints($i, $k, None, $$rest)
      cv2.kmeans($d, $k, $c, $a, $f): cv2.kmeans($d, $k, None, $c, $a, $f)
    before: cv2.drawKeypoints(image, [], color=(0, 0, 0)).shape
    after: cv2.drawKeypoints(image, [], None, color=(0, 0, 0)).shape
  - in: opencv-python-headless 4.0
    why: findContours no longer gives back the image, which it had left unchanged
    error: not enough values to unpack \(expected 3, got 2\)
    rewrite:
      $i, $c, $h = cv2.findContours($g, $$rest): $i, ($c, $h) = $g, cv2.findContours($g, $$rest)
      ($i, $c, $h) = cv2.findContours($g, $$rest): $i, ($c, $h) = $g, cv2.findContours($g, $$rest)
    before: same, contours, tree = cv2.findContours(image, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    after: same, (contours, tree) = image, cv2.findContours(image, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
  - in: opencv-python-headless 4.0
    why: the contours are the first of findContours' results, and no longer the second
    error: npoints (>=|>) 0
    anywhere: true
    rewrite: { "cv2.findContours($$rest)[1]": "cv2.findContours($$rest)[0]" }
    before: cv2.contourArea(cv2.findContours(image, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)[1][0])
    after: cv2.contourArea(cv2.findContours(image, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)[0][0])
  - in: opencv-python-headless 4.4
    why: SIFT moved into the main module
    move: { cv2.xfeatures2d.SIFT_create: cv2.SIFT_create }
    before: cv2.xfeatures2d.SIFT_create().detect(image)
    after: cv2.SIFT_create().detect(image)
  - in: opencv-python-headless 4.5
    why: the indexes of kept boxes and of output layers are a flat array, and no longer a column
    error: invalid index to scalar variable
    anywhere: true
    only: { f: \.(NMSBoxes|getUnconnectedOutLayers)$ }
    rewrite: { $f($$rest): "numpy.reshape($f($$rest), (-1, 1))" }
    before: "[kept[0] for kept in cv2.dnn.NMSBoxes([[0, 0, 2, 2]], [0.9], 0.5, 0.4)]"
    after: "[kept[0] for kept in np.reshape(cv2.dnn.NMSBoxes([[0, 0, 2, 2]], [0.9], 0.5, 0.4), (-1, 1))]"
  - in: opencv-python-headless 4.5
    why: the point to test has to hold Python's own numbers
    error: pointPolygonTest.*Can't parse 'pt'
    rewrite:
      { "cv2.pointPolygonTest($c, $p, $$rest)": "cv2.pointPolygonTest($c, tuple(map(float, $p)), $$rest)" }
    before: cv2.pointPolygonTest(points, tuple(np.ones(2, int)), False)
    after: cv2.pointPolygonTest(points, tuple(map(float, tuple(np.ones(2, int)))), False)
  - in: opencv-python-headless 5.0
    why: each line that HoughLinesP finds used to be in an array of its own
    silent: 2026-07-02
    when: $result is None or $result.ndim == 2
    shows: $result is not None
    needs: |
      def in_rows(lines):
          return None if lines is None else lines[:, None]
    rewrite: { cv2.HoughLinesP($$rest): in_rows(cv2.HoughLinesP($$rest)) }
    before: "[x1 for x1, y1, x2, y2 in cv2.HoughLinesP(image, 1, 0.1, 2)[0]]"
    after: |
      NEEDS
      [x1 for x1, y1, x2, y2 in in_rows(cv2.HoughLinesP(image, 1, 0.1, 2))[0]]
  - in: opencv-python-headless 5.0
    why: a histogram of one channel used to be a column
    error: array is 1-dimensional, but 2 were indexed|invalid index to scalar variable
    anywhere: true
    rewrite: { "cv2.calcHist($i, [$c], $$rest)": "cv2.calcHist($i, [$c], $$rest).reshape(-1, 1)" }
    before: cv2.calcHist([image], [0], None, [4], [0, 256])[:, 0]
    after: cv2.calcHist([image], [0], None, [4], [0, 256]).reshape(-1, 1)[:, 0]
