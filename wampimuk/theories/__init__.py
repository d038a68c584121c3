"""What can be worked out without playing a trial.

`interface.py` says what a theory is. `hearing.py`, `accrual.py`, `word_by_word.py` and `elimination.py` each hold one,
and `stored.py` keeps its prediction with results. The other files are the mathematics that they use.
"""
