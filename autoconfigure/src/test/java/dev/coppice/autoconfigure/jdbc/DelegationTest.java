package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.runner;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Each method of JDBC, default ones included, reaches the driver once, with its arguments in their order. */
class DelegationTest {

    private final List<List<Object>> calls = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(classes = {Connection.class, CallableStatement.class, ResultSet.class})
    void everyMethodReachesTheDriver(Class<?> type) {
        runner().withBean(DataSource.class, () -> new DelegatingDataSource(driver(DataSource.class))).run(context -> {
            DataSource source = context.getBean(DataSource.class);
            for (Method method : type.getMethods()) {
                Object[] arguments = IntStream.range(0, method.getParameterCount())
                        .mapToObj(index -> sample(method.getParameterTypes()[index], index + 1)).toArray();
                context.getBean(TaskRuntime.class).runScope("call", _ -> {
                    try (Connection connection = source.getConnection()) {
                        CallableStatement statement = connection.prepareCall("call it()");
                        Object guarded = type == Connection.class ? connection
                                : type == ResultSet.class ? statement.executeQuery() : statement;
                        calls.clear();

                        method.invoke(guarded, arguments);

                        assertThat(calls).containsOnlyOnce(List.of(method, Arrays.asList(arguments)));
                    }
                });
            }
        });
    }

    private <T> T driver(Class<T> type) {
        Class<?>[] types = {type};
        return type.cast(Proxy.newProxyInstance(getClass().getClassLoader(), types, (self, method, arguments) -> {
            calls.add(List.of(method, arguments == null ? List.of() : Arrays.asList(arguments)));
            Class<?> result = method.getReturnType();
            return switch (method.getName()) {
                case "equals" -> self == arguments[0];
                case "unwrap" -> self;
                default -> result.isInterface() ? driver(result) : sample(result, 0);
            };
        }));
    }

    private Object sample(Class<?> type, int number) {
        if (type == int.class || type == long.class) {
            return type == int.class ? (Object) number : (Object) (long) number;
        }
        if (type == String.class || type == Class.class) {
            return type == String.class ? "text " + number : Object.class;
        }
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }
}
