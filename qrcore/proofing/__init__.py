"""Proofs: a sheet of different codes for one picture and text, to choose from by eye."""

from .call import COUNT, Proof, Proofs, proofs, proofs_of, unusual
from .contact_sheet import COLUMNS
from .sitting import Sitting

__all__ = ["COLUMNS", "COUNT", "Proof", "Proofs", "Sitting", "proofs", "proofs_of", "unusual"]
