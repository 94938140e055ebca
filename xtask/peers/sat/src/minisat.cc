// MiniSat's core solver for a caller that has DIMACS numbers. The Rust bindings read a clock on every call.
#include <cstdlib>
#include <minisat/core/Solver.h>

struct Peer {
    Minisat::Solver solver;
    Minisat::vec<Minisat::Lit> lits;

    void load(const int* numbers, size_t count) {
        lits.clear();
        for (size_t place = 0; place < count; place++) {
            int var = std::abs(numbers[place]) - 1;
            while (var >= solver.nVars()) solver.newVar();
            lits.push(Minisat::mkLit(var, numbers[place] < 0));
        }
    }
};

extern "C" Peer* peer_new() { return new Peer; }

extern "C" void peer_add(Peer* peer, const int* numbers, size_t count) {
    peer->load(numbers, count);
    peer->solver.addClause(peer->lits);
}

extern "C" bool peer_solve(Peer* peer, const int* numbers, size_t count) {
    peer->load(numbers, count);
    return peer->solver.solve(peer->lits);
}
