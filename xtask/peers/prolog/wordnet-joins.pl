% Relations among WordNet's synsets, each written in the order in which one would say it. A stands for a synset.
%? sister(X, A).
%? grandchild(X, A).
%? part_of_kind(X, A).
%? leaf_cousin(A, Y).
%? derived_topic(X, A).

sister(X, Y) :- hypernym(X, P), hypernym(Y, P), X \== Y.

grandchild(X, Y) :- kind_of(X, Z), kind_of(Z, Y).

kind_of(X, Y) :- hypernym(X, Y).
kind_of(X, Y) :- instance_hypernym(X, Y).

part_of_kind(Part, Kind) :- has_part(Whole, Part), kind_of(Whole, Kind).

leaf_cousin(X, Y) :- hypernym(Y, Q), \+ hypernym(_, Y), hypernym(Q, G), hypernym(P, G), hypernym(X, P), P \== Q.

derived_topic(Topic, X) :- synset_domain_topic_of(Y, Topic), derivationally_related_form(X, Y).
