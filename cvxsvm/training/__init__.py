"""The SVM at speed, by the active-set steps of svm/: one fit of any size, or the path over C."""
