package dev.coppice.autoconfigure.grpc;

import static dev.coppice.autoconfigure.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.CancelCause;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.spi.Caller;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** An application with the {@link Echo} service, and a client for it. */
abstract class GrpcFixture {
    final Semaphore entered = new Semaphore(0);
    final BlockingQueue<CancelCause> causes = new LinkedBlockingQueue<>();
    App app;
    Echo echo;
    TaskRuntime runtime;
    String address;
    /** One that Coppice does not know. */
    ManagedChannel channel;

    void start(Class<?> beans, String... settings) throws IOException {
        address = "127.0.0.1:" + Support.freePort();
        app = App.start(List.of(App.WithoutDatabase.class, Echo.class, beans), Stream.concat(Stream.of(settings),
                Stream.of("test.with=grpc", "spring.grpc.server.address=127.0.0.1",
                        "spring.grpc.server.port=" + address.split(":")[1],
                        "spring.grpc.client.channel.own.target=static://" + address)).toArray(String[]::new));
        echo = app.bean(Echo.class);
        runtime = app.bean(TaskRuntime.class);
        channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
        assertThat(call().isEmpty()).isFalse();
    }

    void start(String... settings) throws IOException {
        start(Echo.class, settings);
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        app.close();
    }

    String call() {
        return ClientCalls.blockingUnaryCall(channel, Echo.CALL, CallOptions.DEFAULT, "");
    }

    Future<String> send(CallOptions options) {
        return ClientCalls.futureUnaryCall(channel.newCall(Echo.CALL, options), "");
    }

    static Status.Code codeOf(ThrowingCallable call) {
        return Status.fromThrowable(catchThrowable(call)).getCode();
    }

    String hang(String request) throws InterruptedException {
        entered.release();
        try {
            return waitForever();
        } finally {
            causes.add(Caller.current().cancellation().cause());
        }
    }
}
