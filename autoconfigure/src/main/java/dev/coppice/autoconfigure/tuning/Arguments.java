package dev.coppice.autoconfigure.tuning;

import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/** Shows an operation all its arguments. Actuator would drop those that it has no parameter for, typing errors too. */
final class Arguments implements OperationInvokerAdvisor {

    private static final ScopedValue<Map<String, Object>> CURRENT = ScopedValue.newInstance();

    static Map<String, Object> current() {
        return CURRENT.get();
    }

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        return type != OperationType.WRITE || !endpoint.toString().equals(TuningEndpoint.ID) ? invoker
                : context -> ScopedValue.where(CURRENT, context.getArguments()).call(() -> invoker.invoke(context));
    }
}
