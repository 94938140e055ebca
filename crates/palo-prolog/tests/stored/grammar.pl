grand(X, Y) :- person(Z), parent(X, Z), parent(Z, Y).
other(X) :- names(X, [1], []).
names(X) --> [X], { person(X) }.
elder(X) :- person(X), parent(X, _).
person(0). person(1). person(2). person(3). person(4). person(5). person(6). person(7). person(8). person(9).
person(10). person(11). person(12). person(13). person(14). person(15). person(16). person(17). person(18). person(19).
person(20). person(21). person(22). person(23). person(24). person(25). person(26). person(27). person(28). person(29).
parent(0, 0). parent(0, 1). parent(0, 2). parent(1, 3). parent(1, 4). parent(1, 5).
parent(2, 6). parent(2, 7). parent(2, 8). parent(3, 9). parent(3, 10). parent(3, 11).
parent(4, 12). parent(4, 13). parent(4, 14). parent(5, 15). parent(5, 16). parent(5, 17).
parent(6, 18). parent(6, 19). parent(6, 20). parent(7, 21). parent(7, 22). parent(7, 23).
parent(8, 24). parent(8, 25). parent(8, 26). parent(9, 27). parent(9, 28). parent(9, 29).
