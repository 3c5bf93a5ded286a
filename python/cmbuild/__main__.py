"""`python -m cmbuild`, for when pip's folder of programs is not on PATH."""

from cmbuild import main

main()
