package dev.coppice.autoconfigure.grpc;

import static dev.coppice.autoconfigure.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.DeadlineExceededException;
import dev.coppice.RootScope;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.grpc.client.GrpcChannelFactory;

/** A method that is not marked idempotent is all or nothing, and a fork outlives its call. */
class WhatMayBeCutTest extends GrpcFixture {
    private final BlockingQueue<String> steps = new LinkedBlockingQueue<>();

    private Future<String> order(CallOptions options) {
        return ClientCalls.futureUnaryCall(channel.newCall(Echo.ORDER, options), "");
    }

    /** Its sleeps go on for a while after gRPC has cancelled the call, and each could be interrupted. */
    private String secondStep() throws InterruptedException {
        entered.release();
        for (int after = 0; after < 20; after += Context.current().isCancelled() ? 1 : 0) {
            Thread.sleep(10);
        }
        steps.add("second");
        return "done";
    }

    @ParameterizedTest
    @CsvSource({"deadline, true", "death, true", "deadline, false", "death, false"})
    void neitherItsCallersDeadlineNorItsDeathCutsItBetweenTwoSteps(String cause, boolean on) throws Exception {
        start("coppice.grpc.enabled=" + on);
        echo.answer = _ -> secondStep();
        order(CallOptions.DEFAULT.withDeadlineAfter(cause.equals("death") ? 3600 : 1, TimeUnit.SECONDS));
        entered.acquire();
        if (cause.equals("death")) {
            channel.shutdownNow();
        }
        assertThat(steps.poll(30, TimeUnit.SECONDS)).isEqualTo("second");
    }

    @Test
    void anEffectOfOneMessageCountsForTheRestOfItsStream() throws Exception {
        start("coppice.limits.one.permits=1", "coppice.limits.one.max-wait=1h");
        BlockingClientCall<String, String> upload =
                ClientCalls.blockingBidiStreamingCall(channel, Echo.UPLOAD, CallOptions.DEFAULT);
        CompletableFuture<Context> served = new CompletableFuture<>();
        echo.answer = message -> {
            if (message.equals("first")) {
                Caller.current().noteEffect("a write");
            } else {
                steps.add("effects: " + Caller.current().root(RootScope.RPC).hasEffects());
                served.complete(Context.current());
                runtime.limit("one").run(() -> steps.add("second"));
            }
            return message;
        };
        upload.write("first");
        assertThat(upload.read()).isEqualTo("first");
        runtime.limit("one").<Exception>run(() -> {
            upload.write("second");
            assertThat(steps.take()).isEqualTo("effects: true");
            upload.cancel("Enough.", null);
            eventually(served.get()::isCancelled);
        });
        assertThat(steps.poll(30, TimeUnit.SECONDS)).isEqualTo("second");
    }

    @Test
    void beingSparedFromSheddingIsNoEffect() throws Exception {
        start("coppice.web.shedding.enabled=true");
        echo.answer = _ -> "effects: " + Caller.current().root(RootScope.RPC).hasEffects();
        eventually(() -> { // The first streams load classes, which is time outside gates.
            BlockingClientCall<String, String> upload =
                    ClientCalls.blockingBidiStreamingCall(channel, Echo.UPLOAD, CallOptions.DEFAULT);
            upload.write("first");
            upload.halfClose();
            return upload.read().equals("effects: false");
        });
    }

    @Test
    void itIsCutAtAGateBeforeAnyEffect() throws Exception {
        start("coppice.limits.one.permits=1", "coppice.limits.one.max-wait=1h");
        echo.answer = _ -> runtime.limit("one").call(() -> {
            entered.release();
            return "served";
        });
        assertThat(order(CallOptions.DEFAULT).get()).as("loads the classes").isEqualTo("served");
        runtime.limit("one").run(() -> {
            for (var method : List.of(Echo.CALL, Echo.ORDER)) { // The first loads those of a wait.
                Future<String> call = ClientCalls.futureUnaryCall(channel.newCall(method, CallOptions.DEFAULT), "");
                eventually(() -> runtime.snapshot().limits().get("one").waiting() == 1);
                call.cancel(true);
                eventually(() -> runtime.snapshot().limits().get("one").waiting() == 0);
            }
        });
        assertThat(entered.availablePermits()).isOne();
    }

    @Test
    void theOverrunEndsItAfterItsCallerHasGone() throws Exception {
        start("coppice.tasks.overrun=200ms");
        echo.answer = request -> {
            Caller.current().noteEffect("a payment");
            return hang(request);
        };
        Future<String> call = order(CallOptions.DEFAULT);
        entered.acquire();
        call.cancel(true);
        assertThat(app.finding(Finding.Type.CUT_AFTER_EFFECT).evidence()).contains("test.Echo/Order", "a payment");
    }

    @Test
    void afterAnEffectNeitherARefusalNorShutdownInvitesARetry() throws Exception {
        start("coppice.limits.one.permits=1", "coppice.limits.one.max-waiters=0", "coppice.shutdown.timeout=20s",
                "coppice.shutdown.cleanup=19900ms");
        echo.answer = _ -> {
            Caller.current().noteEffect("a payment");
            return runtime.limit("one").call(() -> hang(""));
        };
        Future<String> first = order(CallOptions.DEFAULT);
        entered.acquire();
        assertThat(codeOf(order(CallOptions.DEFAULT)::get)).isEqualTo(Status.Code.INTERNAL);
        app.context().close();
        assertThat(codeOf(first::get)).isEqualTo(Status.Code.INTERNAL);
    }

    @ParameterizedTest
    @CsvSource({"fails, true", "is cancelled, true", "fails, false", "is cancelled, false"})
    void aCallInAForkOutlivesAServedCallWithoutADeadlineAndAnyOtherEndsWithIt(String ending, boolean on)
            throws Exception {
        start("coppice.grpc.enabled=" + on);
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own");
        CompletableFuture<String> release = new CompletableFuture<>();
        BlockingQueue<Future<String>> made = new LinkedBlockingQueue<>();
        Runnable audit = () ->
                made.add(ClientCalls.futureUnaryCall(own.newCall(Echo.ORDER, CallOptions.DEFAULT), "in"));
        echo.answer = request -> {
            if (request.equals("in")) {
                return release.join();
            }
            Context.current().fork().run(audit);
            audit.run();
            entered.release();
            while (!ending.equals("fails") && !Context.current().isCancelled()) {
                Thread.sleep(5);
            }
            throw new IllegalStateException();
        };
        Future<String> call = send(CallOptions.DEFAULT);
        entered.acquire();
        if (!ending.equals("fails")) {
            call.cancel(true);
        }
        Future<String> forked = made.take();
        assertThat(codeOf(made.take()::get)).isEqualTo(Status.Code.CANCELLED);
        release.complete("recorded");
        assertThat(forked.get()).isEqualTo("recorded");
    }

    @Test
    void aCallThatNothingWaitsForOutlivesARequestThatFails() throws Exception {
        start();
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own");
        CompletableFuture<String> release = new CompletableFuture<>();
        CompletableFuture<Future<String>> audit = new CompletableFuture<>();
        CompletableFuture<Boolean> told = new CompletableFuture<>();
        echo.answer = _ -> release.join();
        assertThatThrownBy(() -> runtime.rootScope(RootScope.REQUEST, "POST /orders").run(_ -> {
            audit.complete(ClientCalls.futureUnaryCall(own.newCall(Echo.ORDER, CallOptions.DEFAULT), ""));
            Caller.current().onCancel(() -> told.complete(true));
            throw new IllegalStateException();
        })).isInstanceOf(IllegalStateException.class);
        told.join();
        release.complete("recorded");
        assertThat(audit.get().get()).isEqualTo("recorded");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theWaitForACallHasAName(boolean blocking) throws Exception {
        start();
        ManagedChannel own = app.bean(GrpcChannelFactory.class).createChannel("own");
        assertThat(ClientCalls.blockingUnaryCall(own, Echo.CALL, CallOptions.DEFAULT, "")).isNotEmpty();
        String name = "grpc 'test.Echo/Call at " + address + "'";
        echo.answer = this::hang;
        for (int request = 0; request < 10; request++) {
            assertThatThrownBy(() -> runtime.rootScope(RootScope.REQUEST, "GET /page").timeout(ofMillis(100)).call(_ ->
                    blocking ? ClientCalls.blockingUnaryCall(own, Echo.CALL, CallOptions.DEFAULT, "")
                            : ClientCalls.futureUnaryCall(own.newCall(Echo.CALL, CallOptions.DEFAULT), "").get()))
                    .isInstanceOf(DeadlineExceededException.class);
        }
        eventually(() -> runtime.snapshot().findings().stream().anyMatch(finding ->
                finding.subject().equals("GET /page") && finding.remedy().startsWith("Speed up " + name)));
    }
}
