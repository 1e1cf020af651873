package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.CheckedConsumer;
import dev.coppice.RestartPolicy;
import dev.coppice.Task;
import dev.coppice.internal.task.TaskFactory;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs services, restarts them when they fail, and asks them to finish at shutdown. */
final class Supervisor {

    private final TreeContext context;
    private final TaskFactory tasks;
    private final Deque<Service> running = new ConcurrentLinkedDeque<>();
    private final Map<String, Finding> givenUp = new ConcurrentHashMap<>();
    private volatile boolean draining;

    Supervisor(TreeContext context, TaskFactory tasks) {
        this.tasks = tasks;
        this.context = context;
    }

    Task<@Nullable Void> start(
            String name, RestartPolicy policy, CheckedConsumer<CancellationToken, ? extends Exception> loop) {
        Service service = new Service(name, requireNonNull(policy, "policy"), requireNonNull(loop, "loop"));
        running.push(service);
        if (draining) { // Pairs with stopAll(), which sets the flag and then reads the services.
            service.stop.fire();
        }
        givenUp.remove(name);
        return tasks.root(context, name).service().leasing(null, _ -> {
            service.ended = true;
            running.remove(service);
        }).spawn(service::run);
    }

    /**
     * Asks the services to finish, last started first. Each gets an equal share of the time that is left before the
     * next is asked, so that one which does not react cannot keep the others from draining.
     */
    void stopAll(LongSupplier timeLeft, BiConsumer<BooleanSupplier, Long> awaitAtMost) {
        draining = true;
        List<Service> services = List.copyOf(running);
        int left = services.size();
        for (Service service : services) {
            service.stop.fire();
            awaitAtMost.accept(() -> service.ended, timeLeft.getAsLong() / left--);
        }
    }

    List<Finding> findings() {
        return List.copyOf(givenUp.values());
    }

    private final class Service {
        final String name;
        final RestartPolicy policy;
        final CheckedConsumer<CancellationToken, ? extends Exception> loop;
        final Token stop = new Token(context.background(), true);
        final Deque<Long> restarts = new ArrayDeque<>();
        volatile boolean ended;

        Service(String name, RestartPolicy policy, CheckedConsumer<CancellationToken, ? extends Exception> loop) {
            this.name = name;
            this.policy = policy;
            this.loop = loop;
        }

        void run() throws Exception {
            do {
                Token token = stop.child();
                try {
                    loop.accept(token);
                    return;
                } catch (Exception failure) {
                    if (ThreadState.current().isCancelled()) {
                        throw failure;
                    }
                    if (stop.isCancelled()) {
                        // Waking a consumer usually makes it throw.
                        Log.info(title() + " finished with " + failure.getClass().getName() + ".");
                        return;
                    }
                    recordRestart(failure);
                } catch (Error fatal) {
                    giveUp("It threw " + fatal.getClass().getName() + ", and an Error is never retried.");
                    throw fatal;
                } finally {
                    token.detach();
                }
            } while (!stop.await(backoff()));
        }

        private void recordRestart(Exception failure) throws Exception {
            long now = context.timers().now();
            restarts.removeIf(at -> now - at >= Nanos.of(policy.window()));
            if (restarts.size() >= policy.maxRestarts()) {
                giveUp("It failed again after " + restarts.size() + " restarts within "
                        + Nanos.format(Nanos.of(policy.window())) + ", with " + failure.getClass().getName() + ".");
                throw failure;
            }
            restarts.add(now);
            Log.warn(title() + " failed; restart " + restarts.size() + " of " + policy.maxRestarts() + " follows.",
                    failure);
        }

        private String title() {
            return "Service '" + Log.printable(name) + "'";
        }

        private void giveUp(String evidence) {
            givenUp.put(name, new Finding(Finding.Type.SERVICE_OUT_OF_RESTARTS, name, evidence,
                    "Fix the cause, which the log has. Then supervise it again, or restart the application."));
        }

        private Duration backoff() {
            double doubled = Nanos.of(policy.initialBackoff()) * Math.pow(2, restarts.size() - 1);
            double capped = Math.min(doubled, (double) Nanos.of(policy.maxBackoff()));
            return Duration.ofNanos((long) (capped * ThreadLocalRandom.current().nextDouble(0.5, 1)));
        }
    }
}
