__version__ = "2.0.0"
YEAR = 2027
TAG = f"v{__version__}"  # of every repository that `publish` uploads
