# Written by scripts/mine-catalogue.js.
entries:
  - in: scikit-image 0.19
    why: skimage.color.grey2rgb became skimage.color.gray2rgb
    move:
      skimage.color.grey2rgb: skimage.color.gray2rgb
    before: from skimage.color import grey2rgb
    after: from skimage.color import gray2rgb
  - in: scikit-image 0.19
    why: skimage.color.rgb2grey became skimage.color.rgb2gray
    move:
      skimage.color.rgb2grey: skimage.color.rgb2gray
    before: from skimage.color import rgb2grey
    after: from skimage.color import rgb2gray
  - in: scikit-image 0.23
    why: skimage.color.colorconv.get_xyz_coords became skimage.color.colorconv.xyz_tristimulus_values
    move:
      skimage.color.colorconv.get_xyz_coords: skimage.color.colorconv.xyz_tristimulus_values
    before: from skimage.color.colorconv import get_xyz_coords
    after: from skimage.color.colorconv import xyz_tristimulus_values
  - in: scikit-image 0.23
    why: binary_blobs's seed became rng
    only:
      f: ^skimage\.(.*\.)?binary_blobs$
    rewrite:
      $f(seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.data import binary_blobs; binary_blobs(seed=None)
    after: from skimage.data import binary_blobs; binary_blobs(rng=None)
  - in: scikit-image 0.23
    why: random_shapes's random_seed became rng
    only:
      f: ^skimage\.(.*\.)?random_shapes$
    rewrite:
      $f(random_seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.draw import random_shapes; random_shapes(random_seed=None)
    after: from skimage.draw import random_shapes; random_shapes(rng=None)
  - in: scikit-image 0.23
    why: BRIEF's sample_seed became rng
    only:
      f: ^skimage\.(.*\.)?BRIEF$
    rewrite:
      $f(sample_seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.feature import BRIEF; BRIEF(sample_seed=None)
    after: from skimage.feature import BRIEF; BRIEF(rng=None)
  - in: scikit-image 0.23
    why: draw_haar_like_feature's random_state became rng
    only:
      f: ^skimage\.(.*\.)?draw_haar_like_feature$
    rewrite:
      $f(random_state=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.feature import draw_haar_like_feature; draw_haar_like_feature(random_state=None)
    after: from skimage.feature import draw_haar_like_feature; draw_haar_like_feature(rng=None)
  - in: scikit-image 0.20
    why: skimage.feature.greycomatrix became skimage.feature.graycomatrix
    move:
      skimage.feature.greycomatrix: skimage.feature.graycomatrix
    before: from skimage.feature import greycomatrix
    after: from skimage.feature import graycomatrix
  - in: scikit-image 0.20
    why: skimage.feature.greycoprops became skimage.feature.graycoprops
    move:
      skimage.feature.greycoprops: skimage.feature.graycoprops
    before: from skimage.feature import greycoprops
    after: from skimage.feature import graycoprops
  - in: scikit-image 0.16
    why: hog's visualise became visualize
    only:
      f: ^skimage\.(.*\.)?hog$
    rewrite:
      $f(visualise=$v, $$rest): $f(visualize=$v, $$rest)
    before: from skimage.feature import hog; hog(visualise=None)
    after: from skimage.feature import hog; hog(visualize=None)
  - in: scikit-image 0.19
    why: skimage.feature.register_translation became skimage.registration.phase_cross_correlation
    move:
      skimage.feature.register_translation: skimage.registration.phase_cross_correlation
    before: from skimage.feature import register_translation
    after: from skimage.registration import phase_cross_correlation
  - in: scikit-image 0.17
    why: frangi's beta1 became beta
    only:
      f: ^skimage\.(.*\.)?frangi$
    rewrite:
      $f(beta1=$v, $$rest): $f(beta=$v, $$rest)
    before: from skimage.filters import frangi; frangi(beta1=None)
    after: from skimage.filters import frangi; frangi(beta=None)
  - in: scikit-image 0.17
    why: frangi's beta2 became gamma
    only:
      f: ^skimage\.(.*\.)?frangi$
    rewrite:
      $f(beta2=$v, $$rest): $f(gamma=$v, $$rest)
    before: from skimage.filters import frangi; frangi(beta2=None)
    after: from skimage.filters import frangi; frangi(gamma=None)
  - in: scikit-image 0.22
    why: skimage.filters.inverse became skimage.filters.filter_inverse
    move:
      skimage.filters.inverse: skimage.filters.filter_inverse
    before: from skimage.filters import inverse
    after: from skimage.filters import filter_inverse
  - in: scikit-image 0.20
    why: autolevel's selem became footprint
    only:
      f: ^skimage\.(.*\.)?autolevel$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import autolevel; autolevel(selem=None)
    after: from skimage.filters.rank import autolevel; autolevel(footprint=None)
  - in: scikit-image 0.20
    why: autolevel_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?autolevel_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import autolevel_percentile; autolevel_percentile(selem=None)
    after: from skimage.filters.rank import autolevel_percentile; autolevel_percentile(footprint=None)
  - in: scikit-image 0.20
    why: enhance_contrast's selem became footprint
    only:
      f: ^skimage\.(.*\.)?enhance_contrast$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import enhance_contrast; enhance_contrast(selem=None)
    after: from skimage.filters.rank import enhance_contrast; enhance_contrast(footprint=None)
  - in: scikit-image 0.20
    why: enhance_contrast_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?enhance_contrast_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import enhance_contrast_percentile; enhance_contrast_percentile(selem=None)
    after: from skimage.filters.rank import enhance_contrast_percentile; enhance_contrast_percentile(footprint=None)
  - in: scikit-image 0.20
    why: entropy's selem became footprint
    only:
      f: ^skimage\.(.*\.)?entropy$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import entropy; entropy(selem=None)
    after: from skimage.filters.rank import entropy; entropy(footprint=None)
  - in: scikit-image 0.20
    why: equalize's selem became footprint
    only:
      f: ^skimage\.(.*\.)?equalize$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import equalize; equalize(selem=None)
    after: from skimage.filters.rank import equalize; equalize(footprint=None)
  - in: scikit-image 0.20
    why: geometric_mean's selem became footprint
    only:
      f: ^skimage\.(.*\.)?geometric_mean$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import geometric_mean; geometric_mean(selem=None)
    after: from skimage.filters.rank import geometric_mean; geometric_mean(footprint=None)
  - in: scikit-image 0.20
    why: gradient's selem became footprint
    only:
      f: ^skimage\.(.*\.)?gradient$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import gradient; gradient(selem=None)
    after: from skimage.filters.rank import gradient; gradient(footprint=None)
  - in: scikit-image 0.20
    why: gradient_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?gradient_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import gradient_percentile; gradient_percentile(selem=None)
    after: from skimage.filters.rank import gradient_percentile; gradient_percentile(footprint=None)
  - in: scikit-image 0.20
    why: majority's selem became footprint
    only:
      f: ^skimage\.(.*\.)?majority$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import majority; majority(selem=None)
    after: from skimage.filters.rank import majority; majority(footprint=None)
  - in: scikit-image 0.20
    why: maximum's selem became footprint
    only:
      f: ^skimage\.(.*\.)?maximum$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import maximum; maximum(selem=None)
    after: from skimage.filters.rank import maximum; maximum(footprint=None)
  - in: scikit-image 0.20
    why: mean's selem became footprint
    only:
      f: ^skimage\.(.*\.)?mean$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import mean; mean(selem=None)
    after: from skimage.filters.rank import mean; mean(footprint=None)
  - in: scikit-image 0.20
    why: mean_bilateral's selem became footprint
    only:
      f: ^skimage\.(.*\.)?mean_bilateral$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import mean_bilateral; mean_bilateral(selem=None)
    after: from skimage.filters.rank import mean_bilateral; mean_bilateral(footprint=None)
  - in: scikit-image 0.20
    why: mean_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?mean_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import mean_percentile; mean_percentile(selem=None)
    after: from skimage.filters.rank import mean_percentile; mean_percentile(footprint=None)
  - in: scikit-image 0.20
    why: median's selem became footprint
    only:
      f: ^skimage\.(.*\.)?median$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import median; median(selem=None)
    after: from skimage.filters.rank import median; median(footprint=None)
  - in: scikit-image 0.20
    why: minimum's selem became footprint
    only:
      f: ^skimage\.(.*\.)?minimum$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import minimum; minimum(selem=None)
    after: from skimage.filters.rank import minimum; minimum(footprint=None)
  - in: scikit-image 0.20
    why: modal's selem became footprint
    only:
      f: ^skimage\.(.*\.)?modal$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import modal; modal(selem=None)
    after: from skimage.filters.rank import modal; modal(footprint=None)
  - in: scikit-image 0.20
    why: noise_filter's selem became footprint
    only:
      f: ^skimage\.(.*\.)?noise_filter$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import noise_filter; noise_filter(selem=None)
    after: from skimage.filters.rank import noise_filter; noise_filter(footprint=None)
  - in: scikit-image 0.20
    why: otsu's selem became footprint
    only:
      f: ^skimage\.(.*\.)?otsu$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import otsu; otsu(selem=None)
    after: from skimage.filters.rank import otsu; otsu(footprint=None)
  - in: scikit-image 0.20
    why: percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import percentile; percentile(selem=None)
    after: from skimage.filters.rank import percentile; percentile(footprint=None)
  - in: scikit-image 0.20
    why: pop's selem became footprint
    only:
      f: ^skimage\.(.*\.)?pop$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import pop; pop(selem=None)
    after: from skimage.filters.rank import pop; pop(footprint=None)
  - in: scikit-image 0.20
    why: pop_bilateral's selem became footprint
    only:
      f: ^skimage\.(.*\.)?pop_bilateral$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import pop_bilateral; pop_bilateral(selem=None)
    after: from skimage.filters.rank import pop_bilateral; pop_bilateral(footprint=None)
  - in: scikit-image 0.20
    why: pop_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?pop_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import pop_percentile; pop_percentile(selem=None)
    after: from skimage.filters.rank import pop_percentile; pop_percentile(footprint=None)
  - in: scikit-image 0.20
    why: subtract_mean's selem became footprint
    only:
      f: ^skimage\.(.*\.)?subtract_mean$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import subtract_mean; subtract_mean(selem=None)
    after: from skimage.filters.rank import subtract_mean; subtract_mean(footprint=None)
  - in: scikit-image 0.20
    why: subtract_mean_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?subtract_mean_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import subtract_mean_percentile; subtract_mean_percentile(selem=None)
    after: from skimage.filters.rank import subtract_mean_percentile; subtract_mean_percentile(footprint=None)
  - in: scikit-image 0.20
    why: sum's selem became footprint
    only:
      f: ^skimage\.(.*\.)?sum$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import sum; sum(selem=None)
    after: from skimage.filters.rank import sum; sum(footprint=None)
  - in: scikit-image 0.20
    why: sum_bilateral's selem became footprint
    only:
      f: ^skimage\.(.*\.)?sum_bilateral$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import sum_bilateral; sum_bilateral(selem=None)
    after: from skimage.filters.rank import sum_bilateral; sum_bilateral(footprint=None)
  - in: scikit-image 0.20
    why: sum_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?sum_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import sum_percentile; sum_percentile(selem=None)
    after: from skimage.filters.rank import sum_percentile; sum_percentile(footprint=None)
  - in: scikit-image 0.20
    why: threshold's selem became footprint
    only:
      f: ^skimage\.(.*\.)?threshold$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import threshold; threshold(selem=None)
    after: from skimage.filters.rank import threshold; threshold(footprint=None)
  - in: scikit-image 0.20
    why: threshold_percentile's selem became footprint
    only:
      f: ^skimage\.(.*\.)?threshold_percentile$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import threshold_percentile; threshold_percentile(selem=None)
    after: from skimage.filters.rank import threshold_percentile; threshold_percentile(footprint=None)
  - in: scikit-image 0.20
    why: windowed_histogram's selem became footprint
    only:
      f: ^skimage\.(.*\.)?windowed_histogram$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.filters.rank import windowed_histogram; windowed_histogram(selem=None)
    after: from skimage.filters.rank import windowed_histogram; windowed_histogram(footprint=None)
  - in: scikit-image 0.20
    why: threshold_minimum's max_iter became max_num_iter
    only:
      f: ^skimage\.(.*\.)?threshold_minimum$
    rewrite:
      $f(max_iter=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.filters.thresholding import threshold_minimum; threshold_minimum(max_iter=None)
    after: from skimage.filters.thresholding import threshold_minimum; threshold_minimum(max_num_iter=None)
  - in: scikit-image 0.23
    why: cut_normalized's random_state became rng
    only:
      f: ^skimage\.(.*\.)?cut_normalized$
    rewrite:
      $f(random_state=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.graph import cut_normalized; cut_normalized(random_state=None)
    after: from skimage.graph import cut_normalized; cut_normalized(rng=None)
  - in: scikit-image 0.18
    why: skimage.measure.compare_mse became skimage.metrics.mean_squared_error
    move:
      skimage.measure.compare_mse: skimage.metrics.mean_squared_error
    before: from skimage.measure import compare_mse
    after: from skimage.metrics import mean_squared_error
  - in: scikit-image 0.18
    why: skimage.measure.compare_psnr became skimage.metrics.peak_signal_noise_ratio
    move:
      skimage.measure.compare_psnr: skimage.metrics.peak_signal_noise_ratio
    before: from skimage.measure import compare_psnr
    after: from skimage.metrics import peak_signal_noise_ratio
  - in: scikit-image 0.18
    why: skimage.measure.compare_ssim became skimage.metrics.structural_similarity
    move:
      skimage.measure.compare_ssim: skimage.metrics.structural_similarity
    before: from skimage.measure import compare_ssim
    after: from skimage.metrics import structural_similarity
  - in: scikit-image 0.20
    why: find_contours's array became image
    only:
      f: ^skimage\.(.*\.)?find_contours$
    rewrite:
      $f(array=$v, $$rest): $f(image=$v, $$rest)
    before: from skimage.measure import find_contours; find_contours(array=None)
    after: from skimage.measure import find_contours; find_contours(image=None)
  - in: scikit-image 0.20
    why: label's input became label_image
    only:
      f: ^skimage\.(.*\.)?label$
    rewrite:
      $f(input=$v, $$rest): $f(label_image=$v, $$rest)
    before: from skimage.measure import label; label(input=None)
    after: from skimage.measure import label; label(label_image=None)
  - in: scikit-image 0.23
    why: ransac's random_state became rng
    only:
      f: ^skimage\.(.*\.)?ransac$
    rewrite:
      $f(random_state=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.measure import ransac; ransac(random_state=None)
    after: from skimage.measure import ransac; ransac(rng=None)
  - in: scikit-image 0.20
    why: flood's selem became footprint
    only:
      f: ^skimage\.(.*\.)?flood$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import flood; flood(selem=None)
    after: from skimage.morphology import flood; flood(footprint=None)
  - in: scikit-image 0.19
    why: flood_fill's inplace became in_place
    only:
      f: ^skimage\.(.*\.)?flood_fill$
    rewrite:
      $f(inplace=$v, $$rest): $f(in_place=$v, $$rest)
    before: from skimage.morphology import flood_fill; flood_fill(inplace=None)
    after: from skimage.morphology import flood_fill; flood_fill(in_place=None)
  - in: scikit-image 0.20
    why: flood_fill's selem became footprint
    only:
      f: ^skimage\.(.*\.)?flood_fill$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import flood_fill; flood_fill(selem=None)
    after: from skimage.morphology import flood_fill; flood_fill(footprint=None)
  - in: scikit-image 0.20
    why: h_maxima's selem became footprint
    only:
      f: ^skimage\.(.*\.)?h_maxima$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import h_maxima; h_maxima(selem=None)
    after: from skimage.morphology import h_maxima; h_maxima(footprint=None)
  - in: scikit-image 0.20
    why: h_minima's selem became footprint
    only:
      f: ^skimage\.(.*\.)?h_minima$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import h_minima; h_minima(selem=None)
    after: from skimage.morphology import h_minima; h_minima(footprint=None)
  - in: scikit-image 0.20
    why: local_maxima's selem became footprint
    only:
      f: ^skimage\.(.*\.)?local_maxima$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import local_maxima; local_maxima(selem=None)
    after: from skimage.morphology import local_maxima; local_maxima(footprint=None)
  - in: scikit-image 0.20
    why: local_minima's selem became footprint
    only:
      f: ^skimage\.(.*\.)?local_minima$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import local_minima; local_minima(selem=None)
    after: from skimage.morphology import local_minima; local_minima(footprint=None)
  - in: scikit-image 0.23
    why: medial_axis's random_state became rng
    only:
      f: ^skimage\.(.*\.)?medial_axis$
    rewrite:
      $f(random_state=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.morphology import medial_axis; medial_axis(random_state=None)
    after: from skimage.morphology import medial_axis; medial_axis(rng=None)
  - in: scikit-image 0.20
    why: reconstruction's selem became footprint
    only:
      f: ^skimage\.(.*\.)?reconstruction$
    rewrite:
      $f(selem=$v, $$rest): $f(footprint=$v, $$rest)
    before: from skimage.morphology import reconstruction; reconstruction(selem=None)
    after: from skimage.morphology import reconstruction; reconstruction(footprint=None)
  - in: scikit-image 0.20
    why: rectangle's height became ncols
    only:
      f: ^skimage\.(.*\.)?rectangle$
    rewrite:
      $f(height=$v, $$rest): $f(ncols=$v, $$rest)
    before: from skimage.morphology import rectangle; rectangle(height=None)
    after: from skimage.morphology import rectangle; rectangle(ncols=None)
  - in: scikit-image 0.20
    why: rectangle's width became nrows
    only:
      f: ^skimage\.(.*\.)?rectangle$
    rewrite:
      $f(width=$v, $$rest): $f(nrows=$v, $$rest)
    before: from skimage.morphology import rectangle; rectangle(width=None)
    after: from skimage.morphology import rectangle; rectangle(nrows=None)
  - in: scikit-image 0.16
    why: remove_small_holes's min_size became area_threshold
    only:
      f: ^skimage\.(.*\.)?remove_small_holes$
    rewrite:
      $f(min_size=$v, $$rest): $f(area_threshold=$v, $$rest)
    before: from skimage.morphology import remove_small_holes; remove_small_holes(min_size=None)
    after: from skimage.morphology import remove_small_holes; remove_small_holes(area_threshold=None)
  - in: scikit-image 0.20
    why: thin's max_iter became max_num_iter
    only:
      f: ^skimage\.(.*\.)?thin$
    rewrite:
      $f(max_iter=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.morphology import thin; thin(max_iter=None)
    after: from skimage.morphology import thin; thin(max_num_iter=None)
  - in: scikit-image 0.14
    why: denoise_bilateral's sigma_range became sigma_color
    only:
      f: ^skimage\.(.*\.)?denoise_bilateral$
    rewrite:
      $f(sigma_range=$v, $$rest): $f(sigma_color=$v, $$rest)
    before: from skimage.restoration import denoise_bilateral; denoise_bilateral(sigma_range=None)
    after: from skimage.restoration import denoise_bilateral; denoise_bilateral(sigma_color=None)
  - in: scikit-image 0.20
    why: denoise_tv_bregman's max_iter became max_num_iter
    only:
      f: ^skimage\.(.*\.)?denoise_tv_bregman$
    rewrite:
      $f(max_iter=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.restoration import denoise_tv_bregman; denoise_tv_bregman(max_iter=None)
    after: from skimage.restoration import denoise_tv_bregman; denoise_tv_bregman(max_num_iter=None)
  - in: scikit-image 0.20
    why: denoise_tv_chambolle's n_iter_max became max_num_iter
    only:
      f: ^skimage\.(.*\.)?denoise_tv_chambolle$
    rewrite:
      $f(n_iter_max=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.restoration import denoise_tv_chambolle; denoise_tv_chambolle(n_iter_max=None)
    after: from skimage.restoration import denoise_tv_chambolle; denoise_tv_chambolle(max_num_iter=None)
  - in: scikit-image 0.20
    why: richardson_lucy's iterations became num_iter
    only:
      f: ^skimage\.(.*\.)?richardson_lucy$
    rewrite:
      $f(iterations=$v, $$rest): $f(num_iter=$v, $$rest)
    before: from skimage.restoration import richardson_lucy; richardson_lucy(iterations=None)
    after: from skimage.restoration import richardson_lucy; richardson_lucy(num_iter=None)
  - in: scikit-image 0.23
    why: unsupervised_wiener's random_state became rng
    only:
      f: ^skimage\.(.*\.)?unsupervised_wiener$
    rewrite:
      $f(random_state=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.restoration import unsupervised_wiener; unsupervised_wiener(random_state=None)
    after: from skimage.restoration import unsupervised_wiener; unsupervised_wiener(rng=None)
  - in: scikit-image 0.23
    why: unwrap_phase's seed became rng
    only:
      f: ^skimage\.(.*\.)?unwrap_phase$
    rewrite:
      $f(seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.restoration import unwrap_phase; unwrap_phase(seed=None)
    after: from skimage.restoration import unwrap_phase; unwrap_phase(rng=None)
  - in: scikit-image 0.18
    why: active_contour's bc became boundary_condition
    only:
      f: ^skimage\.(.*\.)?active_contour$
    rewrite:
      $f(bc=$v, $$rest): $f(boundary_condition=$v, $$rest)
    before: from skimage.segmentation import active_contour; active_contour(bc=None)
    after: from skimage.segmentation import active_contour; active_contour(boundary_condition=None)
  - in: scikit-image 0.20
    why: active_contour's max_iterations became max_num_iter
    only:
      f: ^skimage\.(.*\.)?active_contour$
    rewrite:
      $f(max_iterations=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.segmentation import active_contour; active_contour(max_iterations=None)
    after: from skimage.segmentation import active_contour; active_contour(max_num_iter=None)
  - in: scikit-image 0.20
    why: chan_vese's max_iter became max_num_iter
    only:
      f: ^skimage\.(.*\.)?chan_vese$
    rewrite:
      $f(max_iter=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.segmentation import chan_vese; chan_vese(max_iter=None)
    after: from skimage.segmentation import chan_vese; chan_vese(max_num_iter=None)
  - in: scikit-image 0.19
    why: skimage.segmentation.circle_level_set became skimage.segmentation.disk_level_set
    move:
      skimage.segmentation.circle_level_set: skimage.segmentation.disk_level_set
    before: from skimage.segmentation import circle_level_set
    after: from skimage.segmentation import disk_level_set
  - in: scikit-image 0.20
    why: morphological_chan_vese's iterations became num_iter
    only:
      f: ^skimage\.(.*\.)?morphological_chan_vese$
    rewrite:
      $f(iterations=$v, $$rest): $f(num_iter=$v, $$rest)
    before: from skimage.segmentation import morphological_chan_vese; morphological_chan_vese(iterations=None)
    after: from skimage.segmentation import morphological_chan_vese; morphological_chan_vese(num_iter=None)
  - in: scikit-image 0.20
    why: morphological_geodesic_active_contour's iterations became num_iter
    only:
      f: ^skimage\.(.*\.)?morphological_geodesic_active_contour$
    rewrite:
      $f(iterations=$v, $$rest): $f(num_iter=$v, $$rest)
    before: from skimage.segmentation import morphological_geodesic_active_contour; morphological_geodesic_active_contour(iterations=None)
    after: from skimage.segmentation import morphological_geodesic_active_contour; morphological_geodesic_active_contour(num_iter=None)
  - in: scikit-image 0.23
    why: quickshift's random_seed became rng
    only:
      f: ^skimage\.(.*\.)?quickshift$
    rewrite:
      $f(random_seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.segmentation import quickshift; quickshift(random_seed=None)
    after: from skimage.segmentation import quickshift; quickshift(rng=None)
  - in: scikit-image 0.20
    why: slic's max_iter became max_num_iter
    only:
      f: ^skimage\.(.*\.)?slic$
    rewrite:
      $f(max_iter=$v, $$rest): $f(max_num_iter=$v, $$rest)
    before: from skimage.segmentation import slic; slic(max_iter=None)
    after: from skimage.segmentation import slic; slic(max_num_iter=None)
  - in: scikit-image 0.19
    why: iradon's filter became filter_name
    only:
      f: ^skimage\.(.*\.)?iradon$
    rewrite:
      $f(filter=$v, $$rest): $f(filter_name=$v, $$rest)
    before: from skimage.transform import iradon; iradon(filter=None)
    after: from skimage.transform import iradon; iradon(filter_name=None)
  - in: scikit-image 0.23
    why: probabilistic_hough_line's seed became rng
    only:
      f: ^skimage\.(.*\.)?probabilistic_hough_line$
    rewrite:
      $f(seed=$v, $$rest): $f(rng=$v, $$rest)
    before: from skimage.transform import probabilistic_hough_line; probabilistic_hough_line(seed=None)
    after: from skimage.transform import probabilistic_hough_line; probabilistic_hough_line(rng=None)
