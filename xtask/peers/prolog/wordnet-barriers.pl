% WordNet with recursion, a cut and a count, around which only some goals may move. A stands for a synset.
%? inherited_part(A, Part).
%? crowded_sister(A, Y).
%? label(A, Label).

above(X, Y) :- hypernym(X, Y).
above(X, Y) :- hypernym(X, Z), above(Z, Y).

inherited_part(X, Part) :- above(X, Kind), has_part(Whole, Part), hypernym(Whole, Kind).

crowded_sister(X, Y) :-
    hypernym(Y, P), hypernym(X, P), X \== Y,
    aggregate_all(count, hypernym(_, Y), Children),
    Children > 2.

label(X, whole) :- has_part(X, _), !.
label(X, Topic) :- synset_domain_topic_of(Y, Topic), hypernym(X, Y).
