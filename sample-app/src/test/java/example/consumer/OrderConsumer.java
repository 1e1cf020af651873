package example.consumer;

import dev.coppice.CheckedConsumer;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** A hand-written consumer, each of whose messages is a root. */
record OrderConsumer(
        TaskRuntime runtime,
        BlockingQueue<Order> queue,
        BlockingQueue<Order> deadLetters,
        CheckedConsumer<Order, Exception> handler) {

    Task<Void> consumeOrders() {
        return runtime.supervise("order-consumer", stop -> {
            while (!stop.isCancelled()) {
                Order order = queue.poll(100, TimeUnit.MILLISECONDS);
                if (order == null) {
                    continue;
                }
                try {
                    runtime.rootScope("message", "orders")
                            .timeout(Duration.ofSeconds(30))
                            .tenant(order.shop())
                            .run(_ -> handler.accept(order));
                } catch (Exception failure) {
                    // If the consumer itself is cancelled, as at shutdown, the order is not to blame.
                    (Tasks.isCancelled() ? queue : deadLetters).add(order);
                }
            }
        });
    }

    record Order(String shop, Duration work) {}
}
