package dev.coppice;

import static dev.coppice.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each test runs on an executor of the JDK as well, which shows that it asks for no more than the contract. */
class ExecutorContractTest extends Contract {

    private List<ExecutorService> executors() {
        return List.of(Executors.newCachedThreadPool(), runtime.newExecutor(), runtime.newBlockingExecutor());
    }

    @Test
    void aJobThatIsInterruptedByShutdownNowOrCloseKeepsItsOutcome() throws Exception {
        List<Consumer<ExecutorService>> stops = List.of(ExecutorService::shutdownNow, executor -> {
            Thread.currentThread().interrupt();
            executor.close();
            assertThat(Thread.interrupted()).isTrue();
        });
        for (Consumer<ExecutorService> stop : stops) {
            for (ExecutorService executor : executors()) {
                CountDownLatch running = new CountDownLatch(2);
                Callable<Object> block = () -> {
                    running.countDown();
                    return waitForever();
                };
                Future<String> returns = executor.submit(() -> catchThrowable(block::call).getClass().getSimpleName());
                Future<Object> fails = executor.submit(block);
                running.await();
                stop.accept(executor);
                assertThat(returns.get()).isEqualTo("InterruptedException");
                assertThatThrownBy(fails::get).hasCauseInstanceOf(InterruptedException.class);
                executor.close();
            }
        }
    }

    @Test
    void aFailureInExecuteReachesTheUncaughtExceptionHandler() throws Exception {
        BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();
        Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> uncaught.add(failure));
        try {
            for (ExecutorService executor : executors()) {
                executor.submit(() -> Support.fail(new ArithmeticException("for the future alone")));
                executor.execute(() -> Support.fail(boom));
                executor.close();
                assertThat(uncaught.take()).isSameAs(boom);
            }
            assertThat(uncaught).isEmpty();
        } finally {
            Thread.setDefaultUncaughtExceptionHandler(before);
        }
    }

    @Test
    void aCompletionExceptionThatAJobThrowsIsNotUnwrapped() {
        CompletionException thrown = new CompletionException(boom);
        Callable<Object> job = () -> Support.fail(thrown);
        for (ExecutorService executor : executors()) {
            Future<Object> future = executor.submit(job);
            assertThatThrownBy(future::get).cause().isSameAs(thrown);
            assertThat(future.exceptionNow()).isSameAs(thrown);
            assertThatThrownBy(() -> executor.invokeAny(List.of(job))).cause().isSameAs(thrown);
            executor.close();
        }
    }
}
