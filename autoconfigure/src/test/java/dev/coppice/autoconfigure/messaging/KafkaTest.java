package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.micrometer.KafkaRecordReceiverContext;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.backoff.FixedBackOff;

class KafkaTest extends BrokerContract {
    private static final String ID = "order.events";
    private static final String MANUAL = "spring.kafka.listener.ack-mode=manual_immediate";

    @Override
    String name() {
        return "kafka";
    }

    @Override
    Broker startBroker(Path folder) throws Exception {
        return Broker.kafka(folder);
    }

    @Override
    Lifecycle container(App app) {
        return app.bean(KafkaListenerEndpointRegistry.class).getListenerContainer(ID);
    }

    @Override
    List<Variant> variants() {
        return List.of(
                new Variant("records", Records.class),
                new Variant("a batch", Batches.class),
                new Variant("its own error handler", OwnHandler.class),
                new Variant("transactions", Transactions.class, "spring.kafka.producer.transaction-id-prefix=tx-"),
                new Variant("a declared container with advice", Declared.class));
    }

    @Override
    List<Variant> withDefaultErrorHandling() {
        return List.of(
                new Variant("records", KafkaListeners.Plain.class),
                new Variant("a batch", KafkaListeners.PlainBatches.class),
                new Variant("transactions", KafkaListeners.Plain.class,
                        "spring.kafka.producer.transaction-id-prefix=slow-"),
                new Variant("an acknowledgment in a finally block", KafkaListeners.AcknowledgesLast.class, MANUAL));
    }

    @Override
    List<Variant> thatCannotRedeliver() {
        return List.of(
                new Variant("automatic commits", Records.class, "spring.kafka.consumer.enable-auto-commit=true"),
                new Variant("a future", KafkaListeners.ReturnsAFuture.class));
    }

    @Test
    void aBatchOfHealthyRecordsThatOutlastsItsDeadlineIsHandledWhole() {
        String[] records = IntStream.range(0, 200).mapToObj(Integer::toString).toArray(String[]::new);
        try (App app = start(new Variant("", KafkaListeners.PloddingBatches.class), queueOf(records),
                "coppice.kafka.timeout=200ms")) {
            eventually(() -> app.bean(Work.class).handled.containsAll(List.of(records)));
            assertThat(app.bean(TaskRuntime.class).snapshot().roots().get("message").timedOut()).isPositive();
        }
    }

    @Test
    void aHandlerThatNeverGivesUpDoesNotSendASlowRecordRoundForEver() {
        try (App app = start(variants().getFirst(), queueOf(Work.RESTORES_THE_FLAG), "coppice.kafka.timeout=100ms",
                "retries=" + Integer.MAX_VALUE)) {
            eventually(() -> !app.bean(Work.class).handled.isEmpty());
            assertThat(app.bean(TaskRuntime.class).snapshot().roots().get("message").timedOut()).isEqualTo(10);
        }
    }

    @Test
    void aRecordThatItsListenerHasAcknowledgedIsNotCutAndOneThatWasCutIsNotAcknowledged() {
        String[] settings = {MANUAL, "coppice.kafka.timeout=1h", "coppice.shutdown.timeout=60s",
            "coppice.shutdown.cleanup=59900ms"};
        App early = start(
                new Variant("", KafkaListeners.AcknowledgesFirst.class), queueOf(Work.OUTLASTS_THE_DRAIN), settings);
        Work spared = early.bean(Work.class);
        try (early) {
            eventually(() -> !spared.begun.isEmpty());
        }
        assertThat(spared.handled).hasSize(1);
        assertThat(spared.deadlines).containsExactly(Optional.empty());

        String topic = queueOf(Work.SWALLOWED);
        try (App late = start(new Variant("", KafkaListeners.AcknowledgesLast.class), topic, settings)) {
            eventually(() -> !late.bean(Work.class).begun.isEmpty());
        }
        try (App next = start(variants().getFirst(), topic, "healed=true")) {
            eventually(() -> next.bean(Work.class).handled.contains(Work.SWALLOWED));
        }
    }

    @Test
    void aBatchThatIsCancelledDuringItsLastRetryIsNotRecovered() {
        String topic = queueOf(Work.SLOW);
        App app = start(new Variant("", FailsFirst.class), topic,
                "coppice.shutdown.timeout=20s", "coppice.shutdown.cleanup=19900ms");
        Work work = app.bean(Work.class);
        try (app) {
            eventually(() -> !work.paths.isEmpty());
        }
        assertThat(work.errors).isEmpty();
    }

    @Test
    void interceptorsSeeksObservationsAndAsyncRepliesAreAsWithoutCoppice() {
        List<List<String>> runs = Stream.of(true, false).map(on -> {
            try (App app = start(new Variant("", Customised.class), queueOf("one"), "coppice.kafka.enabled=" + on,
                    "spring.kafka.listener.observation-enabled=true")) {
                Customised work = app.bean(Customised.class);
                eventually(() -> work.events.contains("after") && !work.events.contains("stopped"));
                work.reply.completeExceptionally(new IllegalStateException());
                eventually(() -> !work.errors.isEmpty());
                return List.copyOf(work.events);
            }
        }).toList();
        assertThat(runs.getFirst()).isEqualTo(runs.getLast())
                .contains("assigned", "intercepted", "observed", "stopped");
    }

    @Test
    void aRetryTopicHasTheTimeoutOfItsListenerAndADeadLetterTopicHasNone() {
        try (App app = start(new Variant("", RetryTopics.class), queueOf(Work.SLOW),
                "coppice.kafka.listeners.order-events.timeout=300ms")) {
            Work work = app.bean(Work.class);
            eventually(() -> work.handled.contains("dead " + Work.SLOW + Optional.empty()));
            assertThat(work.paths).hasSize(2);
            assertThat(work.deadlines).doesNotContain(Optional.empty());
        }
    }

    @Test
    void aListenerThatIsRegisteredLaterIsCovered() {
        try (App app = start(new Variant("", Work.class), queueOf("one"))) {
            Records later = app.context().getAutowireCapableBeanFactory().createBean(Records.class);
            eventually(() -> !later.handled.isEmpty());
            assertThat(later.paths).containsExactly(ID);
        }
    }

    @Test
    void aDeliveryThatNearsThePollIntervalIsAFindingBeforeTheGroupRebalances() {
        try (App app = start(variants().getFirst(), queueOf(Work.SLOW), "coppice.shutdown.timeout=20s",
                "coppice.shutdown.cleanup=20s", "spring.kafka.consumer.max-poll-interval=4s")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Supplier<List<Finding>> found = () -> runtime.snapshot().findings().stream()
                    .filter(finding -> finding.type() == Finding.Type.SLOW_CONSUMER).toList();
            eventually(() -> !found.get().isEmpty());
            assertThat(found.get()).singleElement().satisfies(finding -> {
                assertThat(finding.subject()).isEqualTo(ID);
                assertThat(finding.evidence()).matches(".* for ([2-9]|\\d{2,})\\d{3} ms\\. At 4000 ms .*");
                assertThat(finding.remedy()).startsWith("One record has taken").doesNotContain("timeout");
            });
        }
    }

    @Test
    void soAreManyShortDeliveriesOfOnePoll() {
        String topic = queueOf(Collections.nCopies(400, "short").toArray(String[]::new));
        try (App app = start(new Variant("", Plodding.class), topic, "spring.kafka.consumer.max-poll-interval=3s",
                "spring.kafka.listener.poll-timeout=100ms")) {
            assertThat(app.finding(Finding.Type.SLOW_CONSUMER).remedy())
                    .startsWith("Lower max.poll.records").doesNotContain("timeout");
        }
    }

    static class Recovering extends Work {
        @Bean
        DefaultErrorHandler errorHandler(@Value("${retries:0}") int retries) {
            return new DefaultErrorHandler((_, error) -> fail(error), new FixedBackOff(0, retries));
        }
    }

    static class Records extends Recovering {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class Plodding extends Records {
        @Override
        void handle(String message) {
            Tasks.sleep(ofMillis(100));
        }
    }

    static class Batches extends Recovering {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}", batch = "true")
        void receive(List<String> messages) {
            messages.forEach(this::handle);
        }
    }

    static class FailsFirst extends Batches {
        private boolean failed;

        @Bean
        @Override
        DefaultErrorHandler errorHandler(@Value("1") int retries) {
            return super.errorHandler(retries);
        }

        @Override
        void handle(String message) {
            if (!failed) {
                failed = true;
                throw new IllegalStateException();
            }
            super.handle(message);
        }
    }

    static class OwnHandler extends Work {
        @Bean
        static KafkaListenerErrorHandler own(ObjectProvider<Work> work) {
            return (_, error) -> {
                work.getObject().jdbc.execute("select 1");
                work.getObject().fail(error);
                return null;
            };
        }

        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}", errorHandler = "own")
        void receive(String message) {
            handle(message);
        }
    }

    static class Transactions extends Work {
        @Bean
        AfterRollbackProcessor<Object, Object> afterRollback() {
            return new DefaultAfterRollbackProcessor<>((_, error) -> fail(error), new FixedBackOff(0, 0));
        }

        @Bean
        ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> attempts() {
            return container -> container.getContainerProperties().setDeliveryAttemptHeader(true);
        }

        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message, @Header(KafkaHeaders.DELIVERY_ATTEMPT) int attempt) {
            assertThat(TransactionSynchronizationManager.getResourceMap()).isNotEmpty();
            handle(message);
        }
    }

    static class RetryTopics extends Work {
        @RetryableTopic(attempts = "2", backOff = @BackOff(delay = 1))
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message) {
            handle(message);
        }

        @DltHandler
        void bury(String message) {
            handled.add("dead " + message + Tasks.remaining());
        }
    }

    static class Declared extends Recovering {
        private int advised;

        @Bean(ID)
        ConcurrentMessageListenerContainer<Object, Object> container(
                ConsumerFactory<Object, Object> consumers, DefaultErrorHandler handler,
                @Value("${queue}") String topic) {
            ContainerProperties properties = new ContainerProperties(topic);
            properties.setGroupId(topic);
            properties.setAdviceChain((MethodInterceptor) call -> {
                advised += call.getMethod().getName().equals("onMessage") && Caller.current() == null ? 1 : 0;
                return call.proceed();
            });
            properties.setMessageListener((MessageListener<String, String>) record -> {
                assertThat(advised--).as("advised once, outside the root").isOne();
                handle(record.value());
            });
            var container = new ConcurrentMessageListenerContainer<>(consumers, properties);
            container.setCommonErrorHandler(handler);
            return container;
        }
    }

    static class Customised extends Recovering implements ConsumerSeekAware {
        final List<String> events = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> reply = new CompletableFuture<>();

        @Bean
        RecordInterceptor<Object, Object> interceptor() {
            return new RecordInterceptor<>() {
                @Override
                public ConsumerRecord<Object, Object> intercept(
                        ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    events.add("intercepted");
                    return record;
                }

                @Override
                public void afterRecord(ConsumerRecord<Object, Object> record, Consumer<Object, Object> consumer) {
                    events.add("after");
                }
            };
        }

        @Bean
        ObservationHandler<KafkaRecordReceiverContext> observations() {
            return new ObservationHandler<>() {
                @Override
                public boolean supportsContext(Observation.Context context) {
                    return context instanceof KafkaRecordReceiverContext;
                }

                @Override
                public void onStart(KafkaRecordReceiverContext context) {
                    events.add("observed");
                }

                @Override
                public void onStop(KafkaRecordReceiverContext context) {
                    events.add("stopped");
                }
            };
        }

        @Override
        public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
            events.add("assigned");
        }

        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        CompletableFuture<Void> receive(String message) {
            return reply;
        }
    }
}
