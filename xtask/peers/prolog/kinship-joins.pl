% Joins over the Kinship data, written from left to right but asked from the other end.
%? chain(X, A).
%? triangle(X, Y, A).
%? shares(X, A).
%? chain(A, B).

chain(X, Y) :- term16(X, Z), term7(Z, W), term21(W, Y).

triangle(X, Y, Z) :- term15(X, Y), term8(Y, Z), term9(X, Z).

shares(X, Y) :- term11(X, Z), term11(Y, Z), X \== Y, \+ term16(X, Y), term22(Y, W), term1(X, W).
