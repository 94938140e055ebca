adult(X) :- child(X), parent(X, _).
