package dev.coppice.autoconfigure.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.CheckedFunction;
import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.propagation.Propagation;
import dev.coppice.autoconfigure.retry.Downstreams;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.snapshot.Finding;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.grpc.client.ChannelBuilderOptions;
import org.springframework.grpc.client.GrpcChannelFactory;

/** A service that calls itself: a message that starts with "first" makes it the first of a chain. */
class ChainTest extends GrpcFixture {

    private final List<String> atTheLast = new CopyOnWriteArrayList<>();
    private ManagedChannel own;

    private void startWith(String... settings) throws IOException {
        start(StoppedClock.class, settings);
        own = app.bean(GrpcChannelFactory.class).createChannel("own");
    }

    private void chain(CheckedFunction<String, String, Exception> first, Supplier<String> last) {
        echo.answer = message -> {
            if (message.startsWith("first")) {
                return first.apply(message);
            }
            atTheLast.add(message);
            return last.get();
        };
    }

    private String order(String message) {
        return ClientCalls.blockingUnaryCall(own, Echo.ORDER, CallOptions.DEFAULT, message);
    }

    private String thrice(String message) {
        return catchThrowable(() -> order(message)) == null || catchThrowable(() -> order(message)) == null ? "served"
                : order(message);
    }

    private Throwable failureOfTheFirst() {
        return catchThrowable(() -> ClientCalls.blockingUnaryCall(channel, Echo.ORDER, CallOptions.DEFAULT, "first"));
    }

    private static String pushbackOf(Throwable failure) {
        return Status.trailersFromThrowable(failure).get(GrpcMetadata.PUSHBACK);
    }

    @Test
    void priorityAndTenantTravelOnlyToAListedHost() throws IOException {
        for (String listed : List.of("127.0.0.1", "other")) {
            startWith("coppice.propagation.send-to=" + listed, "coppice.propagation.accept=true");
            echo.answer = _ -> Tasks.priority() + " " + Tasks.tenant().orElse("-");

            assertThat(runtime.rootScope(RootScope.REQUEST, "checkout").priority(Priority.CRITICAL).tenant("Söhne")
                    .<String, RuntimeException>call(_ -> order("")))
                    .isEqualTo(listed.equals("other") ? "NORMAL -" : "CRITICAL Söhne");
            stop();
        }
    }

    @Test
    void aRefusalIsNotRetriedAndIsPassedOn() throws IOException {
        startWith("coppice.propagation.accept=true");
        chain(_ -> {
            Callable<Future<String>> asAFuture =
                    () -> ClientCalls.futureUnaryCall(own.newCall(Echo.CALL, CallOptions.DEFAULT), "another");
            assertThatThrownBy(asAFuture.call()::get).hasMessageContaining("RESOURCE_EXHAUSTED");
            assertThatThrownBy(asAFuture.call()::get).hasMessageContaining("RESOURCE_EXHAUSTED");
            catchThrowable(() -> order("a third"));
            throw new IllegalStateException(catchThrowable(() -> thrice("stock")));
        }, () -> {
            throw new OverloadedException("It is full.", "stock", "");
        });

        Throwable failure = failureOfTheFirst();
        assertThat(Status.fromThrowable(failure).getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(pushbackOf(failure)).isEqualTo("-1");
        assertThat(atTheLast).containsExactly("another", "a third", "stock");

        app.bean(Echo.class).answer = _ -> {
            throw new OverloadedException("It is full.", "stock", "");
        };
        assertThat(pushbackOf(failureOfTheFirst())).isEqualTo("1000");
    }

    @Test
    void aHostThatFailsCallsIsAFinding() throws IOException {
        startWith("coppice.diagnostics.finding-window=1h");
        echo.answer = message -> {
            throw Status.fromCode(Status.Code.valueOf(message)).asRuntimeException();
        };
        for (String code : List.of("INTERNAL", "UNAVAILABLE", "UNAVAILABLE", "NOT_FOUND")) {
            catchThrowable(() -> runtime.rootScope(RootScope.REQUEST, "checkout").run(_ -> order(code)));
        }

        assertThat(app.finding(Finding.Type.FAILING_DEPENDENCY).evidence()).isEqualTo("Calls to " + own.authority()
                + " failed in 3 of the last 4 runs of checkout. The last failure was UNAVAILABLE.");
    }

    @Test
    void aPassingFaultIsRetriedAndOnlyOneLayerRetries() throws IOException {
        startWith("coppice.propagation.accept=true");
        chain(message -> thrice(message.equals("first") ? "first's callee" : "stock"), () -> {
            if (atTheLast.size() != 2) {
                throw Status.INTERNAL.asRuntimeException();
            }
            return "served";
        });

        assertThat(failureOfTheFirst()).isNull();
        assertThat(failureOfTheFirst()).isNotNull();
        assertThat(atTheLast).hasSize(2 + 3);
    }

    @Test
    void aChannelsOwnRetriesComeOutOfTheBudget() throws IOException {
        startWith("coppice.web.shedding.enabled=true");
        Map<String, ?> policy = Map.of("maxAttempts", 3.0, "initialBackoff", "0.001s", "maxBackoff", "0.001s",
                "backoffMultiplier", 1.0, "retryableStatusCodes", List.of("INTERNAL"));
        own = app.bean(GrpcChannelFactory.class).createChannel("own", ChannelBuilderOptions.defaults()
                .<io.grpc.netty.NettyChannelBuilder>withCustomizer((_, builder) -> builder.defaultServiceConfig(Map.of(
                        "methodConfig", List.of(Map.of("name", List.of(Map.of()), "retryPolicy", policy))))));
        chain(_ -> order("stock"), () -> {
            throw Status.INTERNAL.asRuntimeException();
        });

        for (int request = 0; request < 8; request++) {
            assertThat(pushbackOf(failureOfTheFirst())).isNull();
        }
        assertThat(atTheLast).hasSize(8 + 10);
    }

    @Test
    void aBrokenConnectionIsNoRefusal() throws IOException {
        startWith("coppice.web.shedding.enabled=true");
        own = app.bean(GrpcChannelFactory.class).createChannel("static://127.0.0.1:" + Support.freePort());
        chain(_ -> {
            throw new IllegalStateException(catchThrowable(() -> order("stock")).getMessage());
        }, () -> "unused");

        assertThat(Status.fromThrowable(failureOfTheFirst()).getCode()).isEqualTo(Status.Code.UNKNOWN);
    }

    static class StoppedClock {

        @Bean
        @Primary
        Downstreams downstreams(SheddingSwitch shedding, Propagation propagation) {
            return new Downstreams(shedding, propagation, () -> 0);
        }
    }
}
