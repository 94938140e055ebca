first(Y) :- grand(_, Y), !.
