package dev.coppice.autoconfigure.httpclient;

import dev.coppice.CancellationToken;
import dev.coppice.OverloadedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.spi.Caller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;

/** Stops a {@code WebClient}'s calls with their callers, for a library whose operators swallow a cancellation. */
final class StopWithCaller implements ExchangeFilterFunction {

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            if (!(WebClientCalls.callerIn(context) instanceof Caller caller)) {
                return next.exchange(request);
            }
            AtomicReference<@Nullable Throwable> why = new AtomicReference<>();
            Mono<TaskCancelledException> cut = cancellationOf(caller).doOnNext(why::set);
            CompletableFuture<ClientResponse> arrived = new CompletableFuture<>(); // It may lose to the cut by a hair.
            return next.exchange(request).doOnNext(arrived::complete).takeUntilOther(cut)
                    .switchIfEmpty(Mono.fromRunnable(() -> {
                        Future<?> _ = arrived.thenAccept(LimitedSubscription::discard);
                    }).then(errorIf(why)))
                    .map(response -> response.mutate().body(body -> body.takeUntilOther(cut).concatWith(errorIf(why)))
                            .build());
        });
    }

    private static <T> Mono<T> errorIf(AtomicReference<@Nullable Throwable> why) {
        return Mono.defer(() -> why.get() instanceof Throwable cut ? Mono.error(cut) : Mono.empty());
    }

    /** A virtual thread stands in the tree for the call, for as long as the result is subscribed to. */
    private static Mono<TaskCancelledException> cancellationOf(Caller caller) {
        return Mono.create(sink -> {
            CancellationToken over = CancellationToken.create();
            sink.onDispose(over::cancel);
            Thread.startVirtualThread(() -> {
                try {
                    caller.<Boolean, RuntimeException>callOnItsBehalf(false, () -> {
                        over.await();
                        return true;
                    });
                } catch (TaskCancelledException cancelled) {
                    sink.success(cancelled);
                } catch (OverloadedException pastTheDrain) {
                    // The call ends with its client.
                }
            });
        });
    }
}
