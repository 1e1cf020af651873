package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.SECOND;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.Simulation;
import dev.coppice.internal.gate.TestRoots;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/** A service in simulated time, with real admission, gates and automatic limits, whose requests have deadlines. */
final class SimulatedService {
    final Simulation world;
    final AutomaticGates automatic;
    final Routes routes;

    SimulatedService(int seed) {
        world = new Simulation(seed);
        automatic = new AutomaticGates(world.clock, world.random.nextLong(60 * SECOND), _ -> {});
        routes = new Routes(automatic, () -> false);
    }

    PermitGate gate(Capacity capacity) {
        return SheddingPolicy.newGate(
                new GateLabel(GateSnapshot.Kind.LIMIT, "gate", ""), capacity, Integer.MAX_VALUE, world.clock);
    }

    /** Work that takes that many milliseconds, however much of it there is. */
    Work taking(DoubleSupplier millis) {
        return (request, done) -> {
            request.onCut(done);
            world.after(world.about(millis.getAsDouble()), done);
        };
    }

    /** Work that is done while holding a permit. */
    Work under(PermitGate gate, Work work) {
        return (request, done) -> request.waitAt(gate, PermitRequest.Terms.ORDINARY, permit -> {
            request.beginWork();
            work.start(request, () -> {
                permit.release(request.over ? Permit.Outcome.FAILED : Permit.Outcome.SUCCEEDED);
                done.run();
            });
        });
    }

    /** One step of a request. It may report its end more than once. */
    interface Work {
        void start(Requests.Request request, Runnable done);
    }

    /** So many servers behind a queue that the service cannot see. */
    final class Servers implements Work {
        private final Deque<Runnable> queue = new ArrayDeque<>();
        private final int count;
        DoubleSupplier millis;
        /** Whether it serves those who have left, as an executor does, and a semaphore does not. */
        boolean keepsAbandoned;
        /** The chance that the newest call goes next, as it can at an unfair lock. */
        double barging;
        private int busy;

        Servers(int count, DoubleSupplier millis) {
            this.count = count;
            this.millis = millis;
        }

        @Override
        public void start(Requests.Request request, Runnable done) {
            boolean[] serving = {false};
            Runnable free = () -> {
                if (serving[0]) {
                    serving[0] = false;
                    busy--;
                    serve();
                }
                done.run();
            };
            Runnable call = () -> {
                serving[0] = true;
                busy++;
                world.after(world.about(millis.getAsDouble()), free);
            };
            request.onCut(keepsAbandoned ? done : () -> {
                queue.remove(call);
                free.run();
            });
            queue.add(call);
            serve();
        }

        private void serve() {
            while (busy < count && !queue.isEmpty()) {
                (barging > 0 && world.random.nextDouble() < barging ? queue.pollLast() : queue.poll()).run();
            }
        }
    }

    /** The requests of one route. */
    final class Requests {
        final Simulation.Results results = world.new Results();
        private final String route;
        private final Work work;
        long timeout = 2 * SECOND;
        /** A POST has an effect when it gets a permit, and is not cut after that. */
        boolean post;
        String tenant;
        long maxWait = Nanos.FOREVER;
        Priority priority = Priority.NORMAL;
        int refusedAfterAdmission;

        Requests(String route, Work work) {
            this.route = route;
            this.work = work;
        }

        Requests offer(double rate, double from, double until) {
            world.arrivals(rate, from, until, () -> new Request().begin());
            return this;
        }

        final class Request {
            private final long began = world.now();
            private final Root root = TestRoots.request(world.clock, tenant, priority, post);
            private final List<Runnable> onCut = new ArrayList<>();
            private boolean over;

            private long remaining() {
                return timeout == Nanos.FOREVER ? timeout : began + timeout - world.now();
            }

            private void begin() {
                Route own = routes.get(route);
                if (routes.admit(root, own, !post, true, timeout, began) != null) {
                    results.lose(began);
                    return;
                }
                if (timeout != Nanos.FOREVER) {
                    world.after(timeout, this::cut);
                }
                if (own.limit.gate() instanceof PermitGate gate) {
                    waitAt(gate, PermitRequest.Terms.AT_ADMISSION, this::run);
                } else {
                    run(null);
                }
            }

            private void run(Permit permit) {
                AdmissionTicket.of(root).begin((GatePermit) permit, remaining());
                work.start(this, () -> end(Permit.Outcome.SUCCEEDED));
            }

            void beginWork() {
                if (post) {
                    root.effects().note("a write");
                }
            }

            void onCut(Runnable action) {
                onCut.add(action);
            }

            void waitAt(PermitGate gate, PermitRequest.Terms terms, Consumer<Permit> then) {
                Waiter waiter = world.ask(gate, PermitRequest.of(root, gate, terms, remaining()), maxWait,
                        permit -> {
                            if (over) {
                                permit.release(Permit.Outcome.IGNORED);
                            } else {
                                then.accept(permit);
                            }
                        }, () -> {
                            refusedAfterAdmission += terms == PermitRequest.Terms.ORDINARY ? 1 : 0;
                            end(Permit.Outcome.IGNORED);
                        });
                onCut(() -> gate.withdraw(waiter));
            }

            private void cut() {
                if (!over && !root.effects().any()) {
                    end(Permit.Outcome.FAILED);
                    onCut.forEach(Runnable::run);
                }
            }

            private void end(Permit.Outcome outcome) {
                if (!over) {
                    over = true;
                    root.ticket().close(outcome, world.now());
                    if (outcome == Permit.Outcome.SUCCEEDED) {
                        results.serve(began);
                    } else {
                        results.lose(began);
                    }
                }
            }
        }
    }
}
