from .cache import get_cache_directory
from .cats import download_cats, is_cat_training_set, verify_cat_checksums
from .descent_inputs import MAX_MAGNITUDE, Array, validate_hyperparameters, validate_sets
from .download import DownloadError, download_file, has_checksum
from .garments import convert_to_garment, is_garment
from .hdf5 import find_hdf5_pair, read_hdf5_pair, write_hdf5_split
from .image_directory import read_image_directory
from .photos import read_photo, read_thumbnail

__all__ = [
    "MAX_MAGNITUDE",
    "Array",
    "DownloadError",
    "convert_to_garment",
    "download_cats",
    "download_file",
    "find_hdf5_pair",
    "get_cache_directory",
    "has_checksum",
    "is_cat_training_set",
    "is_garment",
    "read_hdf5_pair",
    "read_image_directory",
    "read_photo",
    "read_thumbnail",
    "validate_hyperparameters",
    "validate_sets",
    "verify_cat_checksums",
    "write_hdf5_split",
]
