package dev.coppice.autoconfigure.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.spi.Caller;
import dev.coppice.test.CancelEverywhere;
import dev.coppice.test.CancelRun;
import dev.coppice.test.ManualClock;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.GrpcChannelFactory;

/** Both ends of a call, cancelled at each of their waits. */
class CancelledEverywhereTest {

    private static final Set<String> OUTCOMES = ConcurrentHashMap.newKeySet();
    private static App app;
    private static TaskRuntime runtime;
    private static Server foreign;
    private static ManagedChannel toOwn;
    private static ManagedChannel toForeign;

    private final List<String> steps = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() throws IOException {
        int port = Support.freePort();
        app = App.start(Beans.class, "test.with=grpc", "spring.grpc.server.address=127.0.0.1",
                "spring.grpc.server.port=" + port);
        runtime = app.bean(TaskRuntime.class);
        foreign = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new Echo()).build().start();
        toOwn = app.bean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + port);
        toForeign = app.bean(GrpcChannelFactory.class).createChannel("127.0.0.1:" + foreign.getPort());
    }

    @AfterAll
    static void stop() {
        foreign.shutdownNow();
        app.close();
        assertThat(OUTCOMES).contains("order []", "order [first, second]", "call [first]", "client false",
                "client true");
    }

    @BeforeEach
    void serveInTwoSteps() {
        app.bean(Echo.class).answer = _ -> {
            runtime.limit("one").run(() -> {
                Caller.current().noteEffect("a write");
                steps.add("first");
            });
            runtime.limit("one").run(() -> steps.add("second"));
            return "done";
        };
    }

    @CancelEverywhere
    void methodThatIsNotIdempotentIsAllOrNothing(CancelRun run) {
        run.attempt(() -> ClientCalls.blockingUnaryCall(toOwn, Echo.ORDER, CallOptions.DEFAULT, ""));

        assertThat(steps).isIn(List.of(), List.of("first", "second"));
        OUTCOMES.add("order " + steps);
    }

    @CancelEverywhere
    void idempotentMethodAnswersOnlyIfItHasFinished(CancelRun run) {
        boolean answered = run.attempt(() -> ClientCalls.blockingUnaryCall(toOwn, Echo.CALL, CallOptions.DEFAULT, ""));

        assertThat(steps.contains("second")).isEqualTo(answered);
        OUTCOMES.add("call " + steps);
    }

    @CancelEverywhere
    void channelWorksAfterACancelledCall(CancelRun run) {
        OUTCOMES.add("client "
                + run.attempt(() -> ClientCalls.blockingUnaryCall(toForeign, Echo.ORDER, CallOptions.DEFAULT, "")));

        assertThat(ClientCalls.blockingUnaryCall(toForeign, Echo.CALL, CallOptions.DEFAULT, "")).isEqualTo("no tree");
    }

    static class Beans extends Echo {

        /** Its clock stands still, so that no pause of the JVM passes for an effect. */
        @Bean
        static TaskRuntime runtime() {
            return new ManualClock().build(TaskRuntime.builder().limit("one", 1));
        }
    }
}
