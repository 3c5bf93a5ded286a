# Written by scripts/mine-catalogue.js.
entries:
  - in: astropy 6.0
    why: astropy.config.ConfigurationMissingWarning became astropy.utils.exceptions.AstropyWarning
    move:
      astropy.config.ConfigurationMissingWarning: astropy.utils.exceptions.AstropyWarning
    before: from astropy.config import ConfigurationMissingWarning
    after: from astropy.utils.exceptions import AstropyWarning
  - in: astropy 5.2
    why: astropy.convolution.MexicanHat1DKernel became astropy.convolution.RickerWavelet1DKernel
    move:
      astropy.convolution.MexicanHat1DKernel: astropy.convolution.RickerWavelet1DKernel
    before: from astropy.convolution import MexicanHat1DKernel
    after: from astropy.convolution import RickerWavelet1DKernel
  - in: astropy 5.2
    why: astropy.convolution.MexicanHat2DKernel became astropy.convolution.RickerWavelet2DKernel
    move:
      astropy.convolution.MexicanHat2DKernel: astropy.convolution.RickerWavelet2DKernel
    before: from astropy.convolution import MexicanHat2DKernel
    after: from astropy.convolution import RickerWavelet2DKernel
  - in: astropy 4.0
    why: convolve_fft's interpolate_nan became nan_treatment
    only:
      f: ^astropy\.(.*\.)?convolve_fft$
    rewrite:
      $f(interpolate_nan=$v, $$rest): $f(nan_treatment=$v, $$rest)
    before: from astropy.convolution import convolve_fft; convolve_fft(interpolate_nan=None)
    after: from astropy.convolution import convolve_fft; convolve_fft(nan_treatment=None)
  - in: astropy 7.0
    why: BaseCoordinateFrame.get_frame_attr_names became get_frame_attr_defaults
    when: is_a($x, 'BaseCoordinateFrame')
    rewrite:
      $x.get_frame_attr_names: $x.get_frame_attr_defaults
    before: from astropy.coordinates import BaseCoordinateFrame; BaseCoordinateFrame.get_frame_attr_names
    after: from astropy.coordinates import BaseCoordinateFrame; BaseCoordinateFrame.get_frame_attr_defaults
  - in: astropy 5.0
    why: BaseCoordinateFrame.representation became representation_type
    when: is_a($x, 'BaseCoordinateFrame')
    rewrite:
      $x.representation: $x.representation_type
    before: from astropy.coordinates import BaseCoordinateFrame; BaseCoordinateFrame.representation
    after: from astropy.coordinates import BaseCoordinateFrame; BaseCoordinateFrame.representation_type
  - in: astropy 4.0
    why: astropy.coordinates.CartesianRepresentationFrameAttribute became astropy.coordinates.CartesianRepresentationAttribute
    move:
      astropy.coordinates.CartesianRepresentationFrameAttribute: astropy.coordinates.CartesianRepresentationAttribute
    before: from astropy.coordinates import CartesianRepresentationFrameAttribute
    after: from astropy.coordinates import CartesianRepresentationAttribute
  - in: astropy 4.0
    why: EarthLocation.latitude became lat
    when: is_a($x, 'EarthLocation')
    rewrite:
      $x.latitude: $x.lat
    before: from astropy.coordinates import EarthLocation; EarthLocation.latitude
    after: from astropy.coordinates import EarthLocation; EarthLocation.lat
  - in: astropy 4.0
    why: EarthLocation.longitude became lon
    when: is_a($x, 'EarthLocation')
    rewrite:
      $x.longitude: $x.lon
    before: from astropy.coordinates import EarthLocation; EarthLocation.longitude
    after: from astropy.coordinates import EarthLocation; EarthLocation.lon
  - in: astropy 4.0
    why: astropy.coordinates.QuantityFrameAttribute became astropy.coordinates.QuantityAttribute
    move:
      astropy.coordinates.QuantityFrameAttribute: astropy.coordinates.QuantityAttribute
    before: from astropy.coordinates import QuantityFrameAttribute
    after: from astropy.coordinates import QuantityAttribute
  - in: astropy 4.0
    why: astropy.coordinates.TimeFrameAttribute became astropy.coordinates.TimeAttribute
    move:
      astropy.coordinates.TimeFrameAttribute: astropy.coordinates.TimeAttribute
    before: from astropy.coordinates import TimeFrameAttribute
    after: from astropy.coordinates import TimeAttribute
  - in: astropy 4.0
    why: astropy.coordinates.attributes.FrameAttribute became astropy.coordinates.attributes.Attribute
    move:
      astropy.coordinates.attributes.FrameAttribute: astropy.coordinates.attributes.Attribute
    before: from astropy.coordinates.attributes import FrameAttribute
    after: from astropy.coordinates.attributes import Attribute
  - in: astropy 7.0
    why: get_reader's Inputter became inputter_cls
    only:
      f: ^astropy\.(.*\.)?get_reader$
    rewrite:
      $f(Inputter=$v, $$rest): $f(inputter_cls=$v, $$rest)
    before: from astropy.io.ascii import get_reader; get_reader(Inputter=None)
    after: from astropy.io.ascii import get_reader; get_reader(inputter_cls=None)
  - in: astropy 7.0
    why: get_reader's Outputter became outputter_cls
    only:
      f: ^astropy\.(.*\.)?get_reader$
    rewrite:
      $f(Outputter=$v, $$rest): $f(outputter_cls=$v, $$rest)
    before: from astropy.io.ascii import get_reader; get_reader(Outputter=None)
    after: from astropy.io.ascii import get_reader; get_reader(outputter_cls=None)
  - in: astropy 7.0
    why: get_reader's Reader became reader_cls
    only:
      f: ^astropy\.(.*\.)?get_reader$
    rewrite:
      $f(Reader=$v, $$rest): $f(reader_cls=$v, $$rest)
    before: from astropy.io.ascii import get_reader; get_reader(Reader=None)
    after: from astropy.io.ascii import get_reader; get_reader(reader_cls=None)
  - in: astropy 5.1
    why: BinTableHDU.dump's clobber became overwrite
    when: is_a($x, 'BinTableHDU')
    rewrite:
      $x.dump(clobber=$v, $$rest): $x.dump(overwrite=$v, $$rest)
    before: from astropy.io.fits import BinTableHDU; BinTableHDU.dump(clobber=None)
    after: from astropy.io.fits import BinTableHDU; BinTableHDU.dump(overwrite=None)
  - in: astropy 1.3
    why: BinTableHDU.tcreate became load
    when: is_a($x, 'BinTableHDU')
    rewrite:
      $x.tcreate: $x.load
    before: from astropy.io.fits import BinTableHDU; BinTableHDU.tcreate
    after: from astropy.io.fits import BinTableHDU; BinTableHDU.load
  - in: astropy 1.3
    why: BinTableHDU.tdump became dump
    when: is_a($x, 'BinTableHDU')
    rewrite:
      $x.tdump: $x.dump
    before: from astropy.io.fits import BinTableHDU; BinTableHDU.tdump
    after: from astropy.io.fits import BinTableHDU; BinTableHDU.dump
  - in: astropy 1.3
    why: Card.cardimage became image
    when: is_a($x, 'Card')
    rewrite:
      $x.cardimage: $x.image
    before: from astropy.io.fits import Card; Card.cardimage
    after: from astropy.io.fits import Card; Card.image
  - in: astropy 1.3
    why: Card.key became keyword
    when: is_a($x, 'Card')
    rewrite:
      $x.key: $x.keyword
    before: from astropy.io.fits import Card; Card.key
    after: from astropy.io.fits import Card; Card.keyword
  - in: astropy 1.3
    why: CompImageHDU.compData became compressed_data
    when: is_a($x, 'CompImageHDU')
    rewrite:
      $x.compData: $x.compressed_data
    before: from astropy.io.fits import CompImageHDU; CompImageHDU.compData
    after: from astropy.io.fits import CompImageHDU; CompImageHDU.compressed_data
  - in: astropy 4.0
    why: FITSDiff's tolerance became rtol
    only:
      f: ^astropy\.(.*\.)?FITSDiff$
    rewrite:
      $f(tolerance=$v, $$rest): $f(rtol=$v, $$rest)
    before: from astropy.io.fits import FITSDiff; FITSDiff(tolerance=None)
    after: from astropy.io.fits import FITSDiff; FITSDiff(rtol=None)
  - in: astropy 4.0
    why: HDUDiff's tolerance became rtol
    only:
      f: ^astropy\.(.*\.)?HDUDiff$
    rewrite:
      $f(tolerance=$v, $$rest): $f(rtol=$v, $$rest)
    before: from astropy.io.fits import HDUDiff; HDUDiff(tolerance=None)
    after: from astropy.io.fits import HDUDiff; HDUDiff(rtol=None)
  - in: astropy 5.1
    why: HDUList.writeto's clobber became overwrite
    when: is_a($x, 'HDUList')
    rewrite:
      $x.writeto(clobber=$v, $$rest): $x.writeto(overwrite=$v, $$rest)
    before: from astropy.io.fits import HDUList; HDUList.writeto(clobber=None)
    after: from astropy.io.fits import HDUList; HDUList.writeto(overwrite=None)
  - in: astropy 1.3
    why: Header.rename_key became rename_keyword
    when: is_a($x, 'Header')
    rewrite:
      $x.rename_key: $x.rename_keyword
    before: from astropy.io.fits import Header; Header.rename_key
    after: from astropy.io.fits import Header; Header.rename_keyword
  - in: astropy 5.1
    why: Header.tofile's clobber became overwrite
    when: is_a($x, 'Header')
    rewrite:
      $x.tofile(clobber=$v, $$rest): $x.tofile(overwrite=$v, $$rest)
    before: from astropy.io.fits import Header; Header.tofile(clobber=None)
    after: from astropy.io.fits import Header; Header.tofile(overwrite=None)
  - in: astropy 5.1
    why: Header.totextfile's clobber became overwrite
    when: is_a($x, 'Header')
    rewrite:
      $x.totextfile(clobber=$v, $$rest): $x.totextfile(overwrite=$v, $$rest)
    before: from astropy.io.fits import Header; Header.totextfile(clobber=None)
    after: from astropy.io.fits import Header; Header.totextfile(overwrite=None)
  - in: astropy 4.0
    why: HeaderDiff's tolerance became rtol
    only:
      f: ^astropy\.(.*\.)?HeaderDiff$
    rewrite:
      $f(tolerance=$v, $$rest): $f(rtol=$v, $$rest)
    before: from astropy.io.fits import HeaderDiff; HeaderDiff(tolerance=None)
    after: from astropy.io.fits import HeaderDiff; HeaderDiff(rtol=None)
  - in: astropy 4.0
    why: ImageDataDiff's tolerance became rtol
    only:
      f: ^astropy\.(.*\.)?ImageDataDiff$
    rewrite:
      $f(tolerance=$v, $$rest): $f(rtol=$v, $$rest)
    before: from astropy.io.fits import ImageDataDiff; ImageDataDiff(tolerance=None)
    after: from astropy.io.fits import ImageDataDiff; ImageDataDiff(rtol=None)
  - in: astropy 4.0
    why: TableDataDiff's tolerance became rtol
    only:
      f: ^astropy\.(.*\.)?TableDataDiff$
    rewrite:
      $f(tolerance=$v, $$rest): $f(rtol=$v, $$rest)
    before: from astropy.io.fits import TableDataDiff; TableDataDiff(tolerance=None)
    after: from astropy.io.fits import TableDataDiff; TableDataDiff(rtol=None)
  - in: astropy 5.1
    why: tabledump's clobber became overwrite
    only:
      f: ^astropy\.(.*\.)?tabledump$
    rewrite:
      $f(clobber=$v, $$rest): $f(overwrite=$v, $$rest)
    before: from astropy.io.fits import tabledump; tabledump(clobber=None)
    after: from astropy.io.fits import tabledump; tabledump(overwrite=None)
  - in: astropy 1.3
    why: astropy.io.fits.tcreate became astropy.io.fits.tableload
    move:
      astropy.io.fits.tcreate: astropy.io.fits.tableload
    before: from astropy.io.fits import tcreate
    after: from astropy.io.fits import tableload
  - in: astropy 1.3
    why: astropy.io.fits.tdump became astropy.io.fits.tabledump
    move:
      astropy.io.fits.tdump: astropy.io.fits.tabledump
    before: from astropy.io.fits import tdump
    after: from astropy.io.fits import tabledump
  - in: astropy 5.1
    why: writeto's clobber became overwrite
    only:
      f: ^astropy\.(.*\.)?writeto$
    rewrite:
      $f(clobber=$v, $$rest): $f(overwrite=$v, $$rest)
    before: from astropy.io.fits import writeto; writeto(clobber=None)
    after: from astropy.io.fits import writeto; writeto(overwrite=None)
  - in: astropy 5.1
    why: ExtensionHDU.writeto's clobber became overwrite
    when: is_a($x, 'ExtensionHDU')
    rewrite:
      $x.writeto(clobber=$v, $$rest): $x.writeto(overwrite=$v, $$rest)
    before: from astropy.io.fits.hdu.base import ExtensionHDU; ExtensionHDU.writeto(clobber=None)
    after: from astropy.io.fits.hdu.base import ExtensionHDU; ExtensionHDU.writeto(overwrite=None)
  - in: astropy 6.0
    why: parse's pedantic became verify
    only:
      f: ^astropy\.(.*\.)?parse$
    rewrite:
      $f(pedantic=$v, $$rest): $f(verify=$v, $$rest)
    before: from astropy.io.votable import parse; parse(pedantic=None)
    after: from astropy.io.votable import parse; parse(verify=None)
  - in: astropy 5.0
    why: astropy.modeling.functional_models.MexicanHat1D became astropy.modeling.functional_models.RickerWavelet1D
    move:
      astropy.modeling.functional_models.MexicanHat1D: astropy.modeling.functional_models.RickerWavelet1D
    before: from astropy.modeling.functional_models import MexicanHat1D
    after: from astropy.modeling.functional_models import RickerWavelet1D
  - in: astropy 5.0
    why: astropy.modeling.functional_models.MexicanHat2D became astropy.modeling.functional_models.RickerWavelet2D
    move:
      astropy.modeling.functional_models.MexicanHat2D: astropy.modeling.functional_models.RickerWavelet2D
    before: from astropy.modeling.functional_models import MexicanHat2D
    after: from astropy.modeling.functional_models import RickerWavelet2D
  - in: astropy 2.0
    why: astropy.modeling.functional_models.Redshift became astropy.modeling.functional_models.RedshiftScaleFactor
    move:
      astropy.modeling.functional_models.Redshift: astropy.modeling.functional_models.RedshiftScaleFactor
    before: from astropy.modeling.functional_models import Redshift
    after: from astropy.modeling.functional_models import RedshiftScaleFactor
  - in: astropy 2.0
    why: NDUncertainty.support_correlated became supports_correlated
    when: is_a($x, 'NDUncertainty')
    rewrite:
      $x.support_correlated: $x.supports_correlated
    before: from astropy.nddata import NDUncertainty; NDUncertainty.support_correlated
    after: from astropy.nddata import NDUncertainty; NDUncertainty.supports_correlated
  - in: astropy 5.0
    why: binned_binom_proportion's conf became confidence_level
    only:
      f: ^astropy\.(.*\.)?binned_binom_proportion$
    rewrite:
      $f(conf=$v, $$rest): $f(confidence_level=$v, $$rest)
    before: from astropy.stats import binned_binom_proportion; binned_binom_proportion(conf=None)
    after: from astropy.stats import binned_binom_proportion; binned_binom_proportion(confidence_level=None)
  - in: astropy 5.0
    why: binom_conf_interval's conf became confidence_level
    only:
      f: ^astropy\.(.*\.)?binom_conf_interval$
    rewrite:
      $f(conf=$v, $$rest): $f(confidence_level=$v, $$rest)
    before: from astropy.stats import binom_conf_interval; binom_conf_interval(conf=None)
    after: from astropy.stats import binom_conf_interval; binom_conf_interval(confidence_level=None)
  - in: astropy 4.0
    why: biweight_location's a became data
    only:
      f: ^astropy\.(.*\.)?biweight_location$
    rewrite:
      $f(a=$v, $$rest): $f(data=$v, $$rest)
    before: from astropy.stats import biweight_location; biweight_location(a=None)
    after: from astropy.stats import biweight_location; biweight_location(data=None)
  - in: astropy 4.0
    why: biweight_midcovariance's a became data
    only:
      f: ^astropy\.(.*\.)?biweight_midcovariance$
    rewrite:
      $f(a=$v, $$rest): $f(data=$v, $$rest)
    before: from astropy.stats import biweight_midcovariance; biweight_midcovariance(a=None)
    after: from astropy.stats import biweight_midcovariance; biweight_midcovariance(data=None)
  - in: astropy 4.0
    why: biweight_midvariance's a became data
    only:
      f: ^astropy\.(.*\.)?biweight_midvariance$
    rewrite:
      $f(a=$v, $$rest): $f(data=$v, $$rest)
    before: from astropy.stats import biweight_midvariance; biweight_midvariance(a=None)
    after: from astropy.stats import biweight_midvariance; biweight_midvariance(data=None)
  - in: astropy 5.0
    why: jackknife_stats's conf_lvl became confidence_level
    only:
      f: ^astropy\.(.*\.)?jackknife_stats$
    rewrite:
      $f(conf_lvl=$v, $$rest): $f(confidence_level=$v, $$rest)
    before: from astropy.stats import jackknife_stats; jackknife_stats(conf_lvl=None)
    after: from astropy.stats import jackknife_stats; jackknife_stats(confidence_level=None)
  - in: astropy 4.0
    why: median_absolute_deviation's a became data
    only:
      f: ^astropy\.(.*\.)?median_absolute_deviation$
    rewrite:
      $f(a=$v, $$rest): $f(data=$v, $$rest)
    before: from astropy.stats import median_absolute_deviation; median_absolute_deviation(a=None)
    after: from astropy.stats import median_absolute_deviation; median_absolute_deviation(data=None)
  - in: astropy 5.0
    why: poisson_conf_interval's conflevel became confidence_level
    only:
      f: ^astropy\.(.*\.)?poisson_conf_interval$
    rewrite:
      $f(conflevel=$v, $$rest): $f(confidence_level=$v, $$rest)
    before: from astropy.stats import poisson_conf_interval; poisson_conf_interval(conflevel=None)
    after: from astropy.stats import poisson_conf_interval; poisson_conf_interval(confidence_level=None)
  - in: astropy 6.0
    why: TimeSeries.fold's midpoint_epoch became epoch_time
    when: is_a($x, 'TimeSeries')
    rewrite:
      $x.fold(midpoint_epoch=$v, $$rest): $x.fold(epoch_time=$v, $$rest)
    before: from astropy.timeseries import TimeSeries; TimeSeries.fold(midpoint_epoch=None)
    after: from astropy.timeseries import TimeSeries; TimeSeries.fold(epoch_time=None)
  - in: astropy 7.0
    why: ZScaleInterval's nsamples became n_samples
    only:
      f: ^astropy\.(.*\.)?ZScaleInterval$
    rewrite:
      $f(nsamples=$v, $$rest): $f(n_samples=$v, $$rest)
    before: from astropy.visualization import ZScaleInterval; ZScaleInterval(nsamples=None)
    after: from astropy.visualization import ZScaleInterval; ZScaleInterval(n_samples=None)
