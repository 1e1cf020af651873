package dev.coppice.sample.incidents;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Component;

/** An {@code @Async} job that waits for another, on an executor that the sample bounds at two. */
@Component
@EnableAsync
class Reports {

    private final Pages pages;

    Reports(Pages pages) {
        this.pages = pages;
    }

    @Async
    CompletableFuture<String> build(CountDownLatch everyPlaceTaken) throws InterruptedException, ExecutionException {
        everyPlaceTaken.countDown();
        everyPlaceTaken.await();
        return CompletableFuture.completedFuture(pages.render().get());
    }

    @Component
    static class Pages {

        @Async
        CompletableFuture<String> render() {
            return CompletableFuture.completedFuture("page");
        }
    }
}
