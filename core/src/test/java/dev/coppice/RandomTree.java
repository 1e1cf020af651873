package dev.coppice;

import static dev.coppice.Support.fail;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One tree whose shape follows from a seed. A broken rule is an {@link AssertionError} that names the seed. */
final class RandomTree {

    static final String LIMIT = "random";

    private final TaskRuntime runtime;
    private final long seed;
    private final boolean stalls;
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();

    RandomTree(TaskRuntime runtime, long seed, boolean stalls) {
        this.runtime = runtime;
        this.seed = seed;
        this.stalls = stalls;
    }

    /** Returns how the tree ended. */
    String growAndCheck() {
        Throwable thrown = catchThrowable(() -> scope(new SplittableRandom(seed), 3));
        check(!Tasks.isCancelled(), "a cancellation escaped from the tree");
        check(thrown == null || thrown instanceof Planned || thrown instanceof DeadlineExceededException
                || thrown instanceof OverloadedException, "it ended with " + thrown);
        assertThat(violations).as("seed %d", seed).isEmpty();
        return thrown == null ? "success" : thrown.getClass().getSimpleName();
    }

    private void scope(SplittableRandom random, int depth) {
        AtomicInteger running = new AtomicInteger();
        List<Task<Void>> required = new ArrayList<>();
        List<Task<Void>> all = new ArrayList<>();
        try {
            runtime.runScope("scope", timeout(random), scope -> {
                for (int children = random.nextInt(5); children > 0; children--) {
                    boolean optional = random.nextInt(3) == 0;
                    TaskBuilder builder = (optional ? scope.task("optional").optional() : scope.task("required"))
                            .timeout(timeout(random));
                    Action<Exception> body = counted(running, random.split(), depth - 1);
                    Task<Void> task = random.nextInt(8) == 0 ? builder.spawnBlocking(body) : builder.spawn(body);
                    all.add(task);
                    if (random.nextInt(8) == 0) {
                        task.cancel();
                    } else if (!optional) {
                        required.add(task);
                    }
                }
                all.stream().filter(_ -> random.nextBoolean()).forEach(task -> task.joinOr(null));
            });
            check(required.stream().allMatch(task -> task.state() == Task.State.SUCCEEDED),
                    "a scope succeeded without a required child");
        } finally {
            check(running.get() == 0 && all.stream().allMatch(Task::isDone), "a child outlived its scope");
        }
    }

    private Action<Exception> counted(AtomicInteger running, SplittableRandom random, int depth) {
        return () -> {
            running.incrementAndGet();
            try {
                act(random, depth);
            } finally {
                running.decrementAndGet();
            }
        };
    }

    private void act(SplittableRandom random, int depth) throws InterruptedException {
        switch (random.nextInt(depth > 0 ? 16 : 9)) {
            case 0 -> throw new Planned();
            case 1 -> Tasks.sleep(ofNanos(random.nextInt(1_000_000)));
            case 2 -> Thread.sleep(ofNanos(random.nextInt(1_000_000)));
            case 3 -> runtime.limit(LIMIT).run(Tasks::yieldNow);
            case 4 -> Tasks.shield(ofHours(1), () -> {
                Tasks.yieldNow();
                check(!Tasks.isCancelled(), "a cancellation reached into a shield");
            });
            case 5 -> hooked();
            case 6 -> {
                long until = System.nanoTime() + (stalls && random.nextInt(20_000) == 0 ? 150_000_000 : 0);
                spinUntil(() -> System.nanoTime() >= until);
            }
            case 7 -> Tasks.checkpoint();
            case 8 -> batch(random.nextInt(12));
            default -> scope(random, depth);
        }
    }

    private void batch(int failing) {
        List<Integer> items = List.of(0, 1, 2, 3);
        List<Integer> results = runtime.map(runtime.limit(LIMIT), items, item -> {
            Tasks.yieldNow();
            return item == failing ? fail(new Planned()) : item;
        });
        check(results.equals(items), "a batch returned " + results);
    }

    private void hooked() {
        AtomicBoolean left = new AtomicBoolean();
        try {
            Tasks.onCancel(() -> check(!left.get(), "a hook ran after its block"), Tasks::yieldNow);
        } finally {
            left.set(true);
        }
    }

    private static Duration timeout(SplittableRandom random) {
        return random.nextInt(6) == 0 ? ofNanos(random.nextInt(1_000_000)) : ofHours(1);
    }

    private void check(boolean holds, String violation) {
        if (!holds) {
            violations.add(violation);
        }
    }

    private static final class Planned extends RuntimeException {}
}
