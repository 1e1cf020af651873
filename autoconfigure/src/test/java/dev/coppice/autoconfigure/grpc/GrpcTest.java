package dev.coppice.autoconfigure.grpc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.inATask;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Interval;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.jdbc.Postgres;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.client.ChannelBuilderOptions;
import org.springframework.grpc.client.GrpcChannelFactory;
import org.springframework.grpc.client.interceptor.DefaultDeadlineSetupClientInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.exception.GrpcExceptionHandler;
import org.springframework.jdbc.core.JdbcTemplate;

class GrpcTest extends GrpcFixture {

    @Test
    void aCallIsARootWithItsCallersDeadline() throws Exception {
        start();
        assertThat(call()).isEqualTo("test.Echo/Call");
        echo.answer = _ -> Tasks.remaining().map(left -> left.toMinutes() + " minutes").orElse("none");
        assertThat(call()).isEqualTo("none");
        assertThat(send(CallOptions.DEFAULT.withDeadlineAfter(630, TimeUnit.SECONDS)).get()).isEqualTo("10 minutes");
        echo.answer = this::hang;
        assertThat(codeOf(send(CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.SECONDS))::get))
                .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
        assertThat(causes.take()).as("the caller's timer or the root's")
                .isIn(CancelCause.DEADLINE, CancelCause.REQUESTED);
    }

    @Test
    void theCallersDeadlineSparesWorkAfterTheAnswerAndCallsInAForkedContext() throws Exception {
        start();
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own");
        echo.answer = request -> request.isEmpty()
                ? Context.current().fork().call(() ->
                        ClientCalls.blockingUnaryCall(own, Echo.CALL, CallOptions.DEFAULT, "inner"))
                : Tasks.remaining().toString();
        BlockingQueue<Optional<Duration>> afterwards = new LinkedBlockingQueue<>();
        eventually(() -> runtime.snapshot().roots().get("rpc").live() == 0);
        echo.afterwards = () -> afterwards.add(Tasks.remaining());
        assertThat(send(CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES)).get()).isEqualTo("Optional.empty");
        assertThat(List.of(afterwards.take(), afterwards.take())).containsOnly(Optional.empty());

        echo.answer = _ -> "answered";
        echo.afterwards = () -> {
            Tasks.sleep(ofSeconds(2));
            afterwards.add(Tasks.remaining());
        };
        assertThat(send(CallOptions.DEFAULT.withDeadlineAfter(1500, TimeUnit.MILLISECONDS)).get()).isNotEmpty();
        assertThat(afterwards.take()).isEmpty();
    }

    @Test
    void aChannelsShorterDefaultDeadlineStands() throws Exception {
        start();
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own", ChannelBuilderOptions.defaults()
                .withInterceptors(List.of(new DefaultDeadlineSetupClientInterceptor(ofSeconds(150)))));
        echo.answer = _ -> Tasks.remaining().orElseThrow().toMinutes() + " minutes";
        assertThat(runtime.<String, RuntimeException>scope("caller", ofHours(1),
                _ -> ClientCalls.blockingUnaryCall(own, Echo.CALL, CallOptions.DEFAULT, ""))).isEqualTo("2 minutes");
    }

    @Test
    void eachMessageOfAStreamIsARoot() throws Exception {
        start();
        BlockingClientCall<String, String> chat =
                ClientCalls.blockingBidiStreamingCall(channel, Echo.CHAT, CallOptions.DEFAULT);
        chat.write("one");
        assertThat(chat.read()).isEqualTo("test.Echo/Chat");
        echo.answer = this::hang;
        chat.write("two");
        entered.acquire();
        chat.cancel("Enough.", null);
        assertThat(causes.take()).isEqualTo(CancelCause.REQUESTED);
    }

    @Test
    void theCallersCancellationReachesTheSqlOfATask() throws Exception {
        Postgres postgres = Postgres.start();
        try (AutoCloseable _ = postgres.stop()) {
            start(Database.class, "spring.datasource.url=" + postgres.url());
            JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
            Callable<Integer> queries = () -> jdbc.queryForObject(
                    "select count(*) from pg_stat_activity where wait_event = 'PgSleep'", int.class);
            echo.answer = _ -> runtime.scope("fan-out", scope ->
                    scope.spawn("query", () -> jdbc.queryForObject("select pg_sleep(600)", String.class)).join());
            Future<String> call = send(CallOptions.DEFAULT);
            eventually(() -> queries.call() == 1);
            call.cancel(true);
            eventually(() -> queries.call() == 0);
        }
    }

    @Test
    void deadlinesAndRefusalsHaveTheirStatusesBesideTheApplicationsOwn() throws Exception {
        start(Customised.class, "coppice.limits.one.permits=1", "coppice.limits.one.max-waiters=0");
        assertThat(app.bean(Customised.class).intercepted).hasValue(1);
        echo.answer = _ -> runtime.scope("quick", ofMillis(1), _ -> waitForever());
        assertThat(codeOf(this::call)).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
        echo.answer = _ -> {
            throw new NoSuchElementException();
        };
        assertThat(codeOf(this::call)).isEqualTo(Status.Code.NOT_FOUND);
        echo.answer = _ -> {
            throw new IllegalStateException();
        };
        assertThat(codeOf(this::call)).isEqualTo(Status.Code.UNKNOWN);
        echo.answer = _ -> runtime.limit("one").call(() -> "served");
        runtime.limit("one").run(() -> assertThat(Status.fromThrowable(catchThrowable(this::call)))
                .returns(Status.Code.RESOURCE_EXHAUSTED, Status::getCode)
                .returns("The service cannot take this now.", Status::getDescription));
    }

    @Test
    void anOverloadedLimitShedsCallsThatItsBoundsWouldQueue() throws Exception {
        start("coppice.web.shedding.enabled=true", "coppice.limits.one.permits=1", "coppice.limits.one.max-wait=1h",
                "coppice.limits.one.max-waiters=100000");
        echo.answer = _ -> runtime.limit("one").call(() -> {
            Tasks.sleep(ofMillis(50));
            return "served";
        });
        List<Future<String>> calls = new ArrayList<>();
        Interval often = runtime.interval(ofMillis(10));
        eventually(() -> {
            often.tick();
            calls.add(send(CallOptions.DEFAULT));
            return calls.stream().anyMatch(call -> call.state() == Future.State.FAILED);
        });
        assertThat(calls).filteredOn(call -> call.state() == Future.State.FAILED).allSatisfy(call ->
                assertThat(codeOf(call::get)).isEqualTo(Status.Code.RESOURCE_EXHAUSTED));
        calls.forEach(call -> call.cancel(true));
    }

    @Test
    void aClientCallCarriesTheTimeLeftAndIsCancelledWithItsTree() throws Exception {
        start();
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own");
        Callable<String> call = () -> ClientCalls.blockingUnaryCall(own, Echo.CALL, CallOptions.DEFAULT, "");
        echo.answer = _ -> Tasks.remaining().map(left -> left.toMinutes() + " minutes").orElse("none");
        assertThat(call.call()).isEqualTo("none");
        assertThat(runtime.<String, Exception>scope("caller", ofSeconds(630), _ -> call.call()))
                .isEqualTo("10 minutes");
        echo.answer = this::hang;
        inATask(runtime, cancel -> {
            ClientCalls.futureUnaryCall(own.newCall(Echo.CALL, CallOptions.DEFAULT), "");
            entered.acquire();
            cancel.run();
        });
        assertThat(causes.take()).isEqualTo(CancelCause.REQUESTED);
        assertThatThrownBy(() -> runtime.scope("caller", ofMillis(300), _ -> call.call()))
                .isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void shutdownStopsBothServersAtOnceAndLetsACallFinish() throws Exception {
        start("coppice.shutdown.timeout=1h");
        CompletableFuture<String> release = new CompletableFuture<>();
        echo.answer = _ -> {
            entered.release();
            return release.get();
        };
        Future<String> call = send(CallOptions.DEFAULT);
        entered.acquire();
        echo.answer = _ -> "early";
        URI web = app.uri("/");
        Thread closer = Thread.ofPlatform().start(app.context()::close);
        eventually(() -> catchThrowable(() -> new Socket(web.getHost(), web.getPort()).close()) != null);
        eventually(() -> catchThrowable(this::call) != null);
        assertThat(codeOf(this::call)).isEqualTo(Status.Code.UNAVAILABLE);
        release.complete("finished");
        assertThat(call.get()).isEqualTo("finished");
        closer.join();
        assertThat(runtime.shutdown(Duration.ZERO).isClean()).isTrue();
    }

    @Test
    void whatOutlastsTheDrainIsUnavailable() throws Exception {
        start("coppice.shutdown.timeout=20s", "coppice.shutdown.cleanup=19900ms");
        Iterator<String> watch = ClientCalls.blockingServerStreamingCall(channel, Echo.WATCH, CallOptions.DEFAULT, "");
        assertThat(watch.next()).isEqualTo("test.Echo/Watch");
        echo.answer = this::hang;
        Future<String> call = send(CallOptions.DEFAULT);
        entered.acquire();
        app.context().close();
        assertThat(List.<ThrowingCallable>of(call::get, watch::next)).allSatisfy(ended ->
                assertThat(Status.fromThrowable(catchThrowable(ended)))
                        .returns(Status.Code.UNAVAILABLE, Status::getCode)
                        .returns("The service is shutting down.", Status::getDescription));
        assertThat(causes).containsExactly(CancelCause.SHUTDOWN);
        assertThat(echo.watchCancelled).succeedsWithin(ofSeconds(30)).isEqualTo(true);
        assertThat(runtime.shutdown(Duration.ZERO).stuck()).isEmpty();
    }

    @Test
    void anInProcessServerAndItsChannelAreCoveredToo() throws Exception {
        start("spring.grpc.server.inprocess.name=echo");
        ManagedChannel near = app.bean(GrpcChannelFactory.class).createChannel("in-process:echo");
        Callable<String> call = () -> ClientCalls.blockingUnaryCall(near, Echo.CALL, CallOptions.DEFAULT, "");
        echo.answer = _ -> Support.path() + " has " + Tasks.remaining().orElseThrow().toMinutes() + " minutes";
        assertThat(runtime.<String, Exception>scope("caller", ofSeconds(630), _ -> call.call()))
                .isEqualTo("test.Echo/Call has 10 minutes");
        echo.answer = this::hang;
        inATask(runtime, cancel -> {
            ClientCalls.futureUnaryCall(near.newCall(Echo.CALL, CallOptions.DEFAULT), "");
            entered.acquire();
            cancel.run();
        });
        assertThat(causes.take()).isEqualTo(CancelCause.REQUESTED);
    }

    @Test
    void theIntegrationCanBeTurnedOff() throws Exception {
        start("coppice.grpc.enabled=false");
        assertThat(call()).isEqualTo("no tree");
    }

    static class Database {
        @Bean
        DataSource dataSource(@Value("${spring.datasource.url}") String url) {
            return DataSourceBuilder.create().url(url).username(Postgres.USER).password(Postgres.USER).build();
        }
    }

    static class Customised {
        final AtomicInteger intercepted = new AtomicInteger();

        @Bean
        GrpcExceptionHandler notFound() {
            return failure -> failure instanceof NoSuchElementException ? Status.NOT_FOUND.asException() : null;
        }

        @Bean
        @GlobalServerInterceptor
        ServerInterceptor counter() {
            return new ServerInterceptor() {
                @Override
                public <Q, R> ServerCall.Listener<Q> interceptCall(
                        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
                    intercepted.incrementAndGet();
                    return next.startCall(call, headers);
                }
            };
        }
    }
}
