"""Users' files: tables, LIBSVM files, folders of pictures, and stored models."""
