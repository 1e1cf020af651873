package dev.coppice.autoconfigure.web.async;

import dev.coppice.spi.Caller;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Ties a handler's {@code Mono} or {@code Flux} to its request. A cut cancels the subscription, and is its error. */
final class ReactiveValues {

    private ReactiveValues() {}

    static boolean includes(Class<?> type) {
        return Mono.class.isAssignableFrom(type) || Flux.class.isAssignableFrom(type);
    }

    /** Calls that it makes on other threads find their caller in its context. */
    static Publisher<?> tie(Object value, AsyncHandling handling) {
        Sinks.One<Boolean> cut = Sinks.one();
        handling.whenCut(_ -> {
            handling.root.stopWork();
            cut.tryEmitValue(true).orThrow();
        });
        Function<Throwable, Throwable> blame =
                failure -> handling.root.cut() instanceof RuntimeException instead ? instead : failure;
        if (value instanceof Mono<?> mono) {
            handling.root.expectOneResult();
            return mono.takeUntilOther(cut.asMono()).switchIfEmpty(errorIfCut(handling)).onErrorMap(blame)
                    .contextWrite(context -> context.put(Caller.class, handling.caller));
        }
        handling.expectAStream();
        return ((Flux<?>) value).takeUntilOther(cut.asMono()).concatWith(errorIfCut(handling)).onErrorMap(blame)
                .doOnRequest(demand -> {
                    if (demand == Long.MAX_VALUE) { // Spring collects it in a list. Of a stream it asks for one item.
                        handling.root.expectOneResult();
                    }
                })
                .contextWrite(context -> context.put(Caller.class, handling.caller));
    }

    private static <T> Mono<T> errorIfCut(AsyncHandling handling) {
        return Mono.defer(() -> handling.root.cut() instanceof RuntimeException cut ? Mono.error(cut) : Mono.empty());
    }
}
