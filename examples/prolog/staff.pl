% Who can help whom in a small company. The rules are written as one would say them.

% reviewer(Author, Reviewer): someone from another team who shares a skill.
reviewer(Author, Reviewer) :-
    person(Reviewer),
    \+ on_leave(Reviewer),  % only those who are here
    team(Reviewer, Theirs),
    team(Author, Ours),
    Theirs \== Ours,
    knows(Reviewer, Skill),
    knows(Author, Skill),
    rare(Skill).

% mentor(Junior, Senior): a team mate with at least five more years.
mentor(Junior, Senior) :-
    years(Senior, More), years(Junior, Fewer), More >= Fewer + 5,
    team(Senior, Team), team(Junior, Team).

% contact(Team, Person): the first member who is here.
contact(Team, Person) :- team(Person, Team), \+ on_leave(Person), !.
