% Relations among the people of the Kinship data, written as specifications are: first the types, then the conditions.
% Each query line gives a pattern; A and B stand for people.
%? linked(A, Y).
%? mutual(A, Y).
%? in_law(A, B).
%? go_between(A, B, Z).
%? distant(A, Y).
%? senior(A, Y).

linked(X, Y) :- person(X), person(Y), person(Z), term7(X, Z), term11(Z, Y).

mutual(X, Y) :- person(X), person(Y), X \== Y, close_to(X, Y), close_to(Y, X).

close_to(X, Y) :- person(X), person(Y), term16(X, Y).
close_to(X, Y) :- person(X), person(Y), term15(X, Y).
close_to(X, Y) :- person(X), person(Y), term18(X, Y).

in_law(X, Y) :- person(Z), person(W), term22(Z, W), term8(X, Z), term5(W, Y).
in_law(X, Y) :- person(Z), term12(X, Z), term3(Z, Y).

go_between(X, Y, Z) :- person(Z), Z \== person0, close_to(X, Z), close_to(Z, Y).

distant(X, Y) :- person(X), person(Y), \+ close_to(X, Y), person(Z), term0(X, Z), term2(Z, Y).

senior(X, Y) :- ties(Y, M), ties(X, N), M > N, Gap is M - N, Gap >= 3, term4(X, Y).
