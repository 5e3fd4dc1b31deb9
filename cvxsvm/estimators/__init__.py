"""The formulations as scikit-learn classifiers, with multiclass, tuning and a far-field guard."""
