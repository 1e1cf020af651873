package example.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.snapshot.RootCounts;
import dev.coppice.test.CoppiceExtension;
import dev.coppice.test.ManualClock;
import example.consumer.OrderConsumer.Order;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderConsumerTest {
    @RegisterExtension
    static final CoppiceExtension COPPICE = new CoppiceExtension();

    private final Order quick = new Order("acme", Duration.ofSeconds(1));
    private final Order poison = new Order("zeta", Duration.ofDays(1));
    private final BlockingQueue<Order> queue = new LinkedBlockingQueue<>(List.of(poison, quick, poison));
    private final BlockingQueue<Order> deadLetters = new LinkedBlockingQueue<>();
    private final List<String> handled = new CopyOnWriteArrayList<>();

    @Test
    void aPoisonMessageTimesOutTheNextFlowsAndOneThatIsCutShortGoesBack(TaskRuntime runtime, ManualClock clock) {
        Task<Void> consumer = new OrderConsumer(runtime, queue, deadLetters, order -> {
            Tasks.sleep(order.work());
            handled.add(Tasks.tenant().orElseThrow());
        }).consumeOrders();

        clock.advance(Duration.ofSeconds(40));
        assertThat(deadLetters).containsExactly(poison);
        assertThat(handled).containsExactly("acme");
        assertThat(runtime.snapshot().roots()).containsEntry("message",
                new RootCounts(1, 1, 0, 1, 0, Duration.ofSeconds(31)));

        consumer.cancel();
        consumer.joinOr(null);
        assertThat(queue).containsExactly(poison);
        assertThat(deadLetters).hasSize(1);
    }
}
