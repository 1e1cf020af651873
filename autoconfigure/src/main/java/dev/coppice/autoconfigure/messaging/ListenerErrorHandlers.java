package dev.coppice.autoconfigure.messaging;

import dev.coppice.CancelCause;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.time.Duration;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/**
 * The error handler that a listener's annotation names runs inside the delivery. So after a deadline it gets a shield,
 * in which it can still do I/O, and after shutdown it is not asked, since it might dead-letter the message.
 */
public final class ListenerErrorHandlers {

    private static final Duration TIME_TO_HANDLE = Duration.ofSeconds(5);

    private ListenerErrorHandlers() {}

    /** Guards the error handler of an endpoint, which has a setter for it but no getter. */
    public static <T> void guard(Object endpoint, Class<T> type, Consumer<T> setter) {
        if (new DirectFieldAccessor(endpoint).getPropertyValue("errorHandler") instanceof Object handler) {
            setter.accept(Proxies.around(type, type.cast(handler), ListenerErrorHandlers::handle));
        }
    }

    private static @Nullable Object handle(MethodInvocation call) throws Throwable {
        if (!(Caller.current() instanceof Caller caller && caller.cancellation() instanceof Cancellation cut)) {
            return call.proceed();
        }
        if (cut.cause() == CancelCause.SHUTDOWN) {
            throw cut.asException();
        }
        Delivery.giveToHandler();
        return Tasks.<@Nullable Object, Throwable>shield(TIME_TO_HANDLE, call::proceed);
    }
}
