package dev.coppice.internal.scheduler;

import static dev.coppice.Support.eventuallyCollected;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.CheckedConsumer;
import dev.coppice.SchedulerType;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.spi.Caller;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One worker is held, so that the other runs a scope's tasks in a row. */
class ThreadReuseTest {
    private static final int TASKS = 200;

    private final CountDownLatch over = new CountDownLatch(1);
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private TaskRuntime runtime;

    private void start(SchedulerType type) {
        runtime = new EngineBuilder().scheduler(type).workers(2).maxSpares(0).stallThreshold(ofHours(1)).build();
        CompletableFuture<Void> holding = new CompletableFuture<>();
        runtime.spawnRoot("holder", () -> holding.complete(null) && spinUntil(() -> over.getCount() == 0));
        holding.join();
    }

    @AfterEach
    void stop() {
        over.countDown();
        runtime.close();
    }

    /** Each task checks what it finds, and then leaves a mess for the next. */
    private void inARow(IntConsumer beforeSpawning, CheckedConsumer<Integer, Exception> task) {
        start(SchedulerType.COPPICE);
        spawnAll(beforeSpawning, task);
        assertThat(threads).hasSizeLessThan(TASKS);
    }

    private void spawnAll(IntConsumer beforeSpawning, CheckedConsumer<Integer, Exception> task) {
        runtime.spawnRoot("parent", () -> runtime.runScope("tasks", scope -> IntStream.range(0, TASKS).forEach(i -> {
            beforeSpawning.accept(i);
            scope.spawn("task-" + i, () -> {
                threads.add(Thread.currentThread());
                task.accept(i);
            });
        }))).join();
    }

    @Test
    void aParentThatWaitedBehindItsChildrenIsKnownToHaveLeftItsWorker() {
        start(SchedulerType.COPPICE);
        runtime.spawnRoot("parent", () -> runtime.runScope("tasks", scope -> IntStream.range(0, TASKS).forEach(_ -> {
            Task<Integer> first = scope.spawn("first", () -> 1);
            scope.spawn("second", () -> 2);
            int before = ThreadState.current().turns();
            first.join();
            assertThat(ThreadState.current().turns()).isGreaterThan(before);
        }))).join();
    }

    @Test
    void theJdkSchedulerGivesEachTaskAThreadOfItsOwn() {
        start(SchedulerType.JDK);
        spawnAll(_ -> {}, _ -> {});
        assertThat(threads).hasSize(TASKS);
    }

    @Test
    void aRootHasAThreadOfItsOwn() {
        start(SchedulerType.COPPICE);
        runtime.spawnRoot("parent", () -> IntStream.range(0, TASKS)
                .mapToObj(_ -> runtime.spawnRoot("root", () -> threads.add(Thread.currentThread()))).toList()
                .forEach(Task::join)).join();
        assertThat(threads).hasSize(TASKS);
    }

    @Test
    void aTaskFindsOnlyTheThreadLocalsThatItInheritsAtItsSpawn() {
        ThreadLocal<String> plain = new ThreadLocal<>();
        InheritableThreadLocal<Integer> inherited = new InheritableThreadLocal<>() {
            @Override
            protected Integer childValue(Integer parents) {
                return -parents;
            }
        };
        inARow(i -> {
            plain.set("the parent's");
            if (i >= TASKS / 2) {
                inherited.set(i);
            }
        }, i -> {
            assertThat(plain.get()).isNull();
            assertThat(inherited.get()).isEqualTo(i >= TASKS / 2 ? Integer.valueOf(-i) : null);
            plain.set("left");
            inherited.set(Integer.MAX_VALUE);
        });
    }

    @Test
    void aTaskHasItsOwnNameLoaderAndHandler() {
        List<ClassLoader> loaders = Stream.<ClassLoader>generate(() -> new ClassLoader() {}).limit(TASKS).toList();
        Thread.UncaughtExceptionHandler left = (_, _) -> {};
        inARow(i -> Thread.currentThread().setContextClassLoader(loaders.get(i)), i -> {
            Thread self = Thread.currentThread();
            assertThat(self.getName()).isEqualTo("task-" + i);
            assertThat(self.getContextClassLoader()).isSameAs(loaders.get(i));
            assertThat(self.getUncaughtExceptionHandler()).isNotSameAs(left);
            self.setName("left");
            self.setContextClassLoader(null);
            self.setUncaughtExceptionHandler(left);
            assertThat(Caller.current().path()).endsWith("> task-" + i);
        });
    }

    @Test
    void anInterruptThatWasLeftBehindCancelsNobody() {
        inARow(_ -> {}, _ -> {
            Tasks.checkpoint();
            Thread.currentThread().interrupt();
        });
    }

    @Test
    void aLockThatWasLeftHeldIsStillHeldAsOnAPooledThread() {
        ReentrantLock lock = new ReentrantLock();
        Set<Thread> holders = ConcurrentHashMap.newKeySet();
        inARow(_ -> {}, _ -> {
            if (lock.tryLock()) {
                holders.add(Thread.currentThread());
            }
        });
        assertThat(holders).hasSize(1);
        assertThat(lock.isLocked()).isTrue();
    }

    @Test
    void aThreadThatGoesOnKeepsNothingOfItsLastTask() {
        start(SchedulerType.COPPICE);
        AtomicReference<WeakReference<Object>> last = new AtomicReference<>();
        AtomicBoolean checked = new AtomicBoolean();
        ThreadLocal<Object> local = new ThreadLocal<>();
        runtime.spawnRoot("parent", () -> runtime.runScope("tasks", scope -> IntStream.range(0, TASKS).forEach(_ ->
                scope.spawn("task", () -> {
                    if (!threads.add(Thread.currentThread()) && !checked.getAndSet(true)) {
                        eventuallyCollected(last.get());
                    }
                    local.set(new Object());
                    last.set(new WeakReference<>(local.get()));
                    return local.get();
                })))).join();
        assertThat(checked).isTrue();
    }
}
