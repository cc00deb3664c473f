"""Checks on a project's instruction files, ledger and hooks."""

from featledger.harness.doctor.diagnosis import Check, Diagnosis, Grade, Move, Part
from featledger.harness.doctor.examining import examine

__all__ = ["Check", "Diagnosis", "Grade", "Move", "Part", "examine"]
