# Written by scripts/mine-catalogue.js.
entries:
  - in: nibabel 5.0
    why: GiftiImage.getArraysFromIntent became get_arrays_from_intent
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.getArraysFromIntent: $x.get_arrays_from_intent
    before: from nibabel import GiftiImage; GiftiImage.getArraysFromIntent
    after: from nibabel import GiftiImage; GiftiImage.get_arrays_from_intent
  - in: nibabel 5.0
    why: GiftiImage.get_labeltable became labeltable
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.get_labeltable: $x.labeltable
    before: from nibabel import GiftiImage; GiftiImage.get_labeltable
    after: from nibabel import GiftiImage; GiftiImage.labeltable
  - in: nibabel 5.0
    why: GiftiImage.get_meta became meta
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.get_meta: $x.meta
    before: from nibabel import GiftiImage; GiftiImage.get_meta
    after: from nibabel import GiftiImage; GiftiImage.meta
  - in: nibabel 4.0
    why: nibabel.MincImage became nibabel.Minc1Image
    move:
      nibabel.MincImage: nibabel.Minc1Image
    before: from nibabel import MincImage
    after: from nibabel import Minc1Image
  - in: nibabel 5.0
    why: nibabel.orientation_affine became nibabel.orientations.inv_ornt_aff
    move:
      nibabel.orientation_affine: nibabel.orientations.inv_ornt_aff
    before: from nibabel import orientation_affine
    after: from nibabel.orientations import inv_ornt_aff
  - in: nibabel 4.0
    why: DataobjImage.get_shape became shape
    when: is_a($x, 'DataobjImage')
    rewrite:
      $x.get_shape: $x.shape
    before: from nibabel.dataobj_images import DataobjImage; DataobjImage.get_shape
    after: from nibabel.dataobj_images import DataobjImage; DataobjImage.shape
  - in: nibabel 5.0
    why: EcatImage.from_filespec became from_filename
    when: is_a($x, 'EcatImage')
    rewrite:
      $x.from_filespec: $x.from_filename
    before: from nibabel.ecat import EcatImage; EcatImage.from_filespec
    after: from nibabel.ecat import EcatImage; EcatImage.from_filename
  - in: nibabel 4.0
    why: FileBasedImage.filespec_to_files became filespec_to_file_map
    when: is_a($x, 'FileBasedImage')
    rewrite:
      $x.filespec_to_files: $x.filespec_to_file_map
    before: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.filespec_to_files
    after: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.filespec_to_file_map
  - in: nibabel 4.0
    why: FileBasedImage.from_files became from_file_map
    when: is_a($x, 'FileBasedImage')
    rewrite:
      $x.from_files: $x.from_file_map
    before: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.from_files
    after: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.from_file_map
  - in: nibabel 5.0
    why: FileBasedImage.get_header became header
    when: is_a($x, 'FileBasedImage')
    rewrite:
      $x.get_header: $x.header
    before: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.get_header
    after: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.header
  - in: nibabel 4.0
    why: FileBasedImage.to_files became to_file_map
    when: is_a($x, 'FileBasedImage')
    rewrite:
      $x.to_files: $x.to_file_map
    before: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.to_files
    after: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.to_file_map
  - in: nibabel 4.0
    why: FileBasedImage.to_filespec became to_filename
    when: is_a($x, 'FileBasedImage')
    rewrite:
      $x.to_filespec: $x.to_filename
    before: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.to_filespec
    after: from nibabel.filebasedimages import FileBasedImage; FileBasedImage.to_filename
  - in: nibabel 5.0
    why: GiftiDataArray.get_metadata became metadata
    when: is_a($x, 'GiftiDataArray')
    rewrite:
      $x.get_metadata: $x.metadata
    before: from nibabel.gifti import GiftiDataArray; GiftiDataArray.get_metadata
    after: from nibabel.gifti import GiftiDataArray; GiftiDataArray.metadata
  - in: nibabel 5.0
    why: GiftiImage.getArraysFromIntent became get_arrays_from_intent
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.getArraysFromIntent: $x.get_arrays_from_intent
    before: from nibabel.gifti import GiftiImage; GiftiImage.getArraysFromIntent
    after: from nibabel.gifti import GiftiImage; GiftiImage.get_arrays_from_intent
  - in: nibabel 5.0
    why: GiftiImage.get_labeltable became labeltable
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.get_labeltable: $x.labeltable
    before: from nibabel.gifti import GiftiImage; GiftiImage.get_labeltable
    after: from nibabel.gifti import GiftiImage; GiftiImage.labeltable
  - in: nibabel 5.0
    why: GiftiImage.get_meta became meta
    when: is_a($x, 'GiftiImage')
    rewrite:
      $x.get_meta: $x.meta
    before: from nibabel.gifti import GiftiImage; GiftiImage.get_meta
    after: from nibabel.gifti import GiftiImage; GiftiImage.meta
  - in: nibabel 5.0
    why: GiftiLabel.get_rgba became rgba
    when: is_a($x, 'GiftiLabel')
    rewrite:
      $x.get_rgba: $x.rgba
    before: from nibabel.gifti import GiftiLabel; GiftiLabel.get_rgba
    after: from nibabel.gifti import GiftiLabel; GiftiLabel.rgba
  - in: nibabel 5.0
    why: GiftiMetaData.get_metadata became metadata
    when: is_a($x, 'GiftiMetaData')
    rewrite:
      $x.get_metadata: $x.metadata
    before: from nibabel.gifti import GiftiMetaData; GiftiMetaData.get_metadata
    after: from nibabel.gifti import GiftiMetaData; GiftiMetaData.metadata
  - in: nibabel 5.0
    why: nibabel.gifti.read became nibabel.load
    move:
      nibabel.gifti.read: nibabel.load
    before: from nibabel.gifti import read
    after: from nibabel import load
  - in: nibabel 5.0
    why: nibabel.gifti.write became nibabel.save
    move:
      nibabel.gifti.write: nibabel.save
    before: from nibabel.gifti import write
    after: from nibabel import save
  - in: nibabel 4.0
    why: nibabel.minc1.MincFile became nibabel.minc1.Minc1File
    move:
      nibabel.minc1.MincFile: nibabel.minc1.Minc1File
    before: from nibabel.minc1 import MincFile
    after: from nibabel.minc1 import Minc1File
  - in: nibabel 5.0
    why: Wrapper.get_affine became affine
    when: is_a($x, 'Wrapper')
    rewrite:
      $x.get_affine: $x.affine
    before: from nibabel.nicom.dicomwrappers import Wrapper; Wrapper.get_affine
    after: from nibabel.nicom.dicomwrappers import Wrapper; Wrapper.affine
  - in: nibabel 5.0
    why: nibabel.spatialimages.Header became nibabel.spatialimages.SpatialHeader
    move:
      nibabel.spatialimages.Header: nibabel.spatialimages.SpatialHeader
    before: from nibabel.spatialimages import Header
    after: from nibabel.spatialimages import SpatialHeader
  - in: nibabel 5.0
    why: SpatialImage.get_affine became affine
    when: is_a($x, 'SpatialImage')
    rewrite:
      $x.get_affine: $x.affine
    before: from nibabel.spatialimages import SpatialImage; SpatialImage.get_affine
    after: from nibabel.spatialimages import SpatialImage; SpatialImage.affine
  - in: nibabel 5.0
    why: nibabel.volumeutils.BinOpener became nibabel.openers.Opener
    move:
      nibabel.volumeutils.BinOpener: nibabel.openers.Opener
    before: from nibabel.volumeutils import BinOpener
    after: from nibabel.openers import Opener
