package dev.coppice.benchmarks;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.AbstractDataSource;

/**
 * A driver that answers each query with one row, at once. Its objects are proxies that are made once, so its own small
 * cost is the same for every contender.
 */
final class IdleDriver extends AbstractDataSource {

    @Override
    public Connection getConnection() {
        int[] calls = {0};
        ResultSet rows = stub(ResultSet.class, name -> switch (name) {
            case "next" -> ++calls[0] % 2 == 1;
            case "getString" -> "Product";
            default -> null;
        });
        PreparedStatement query = stub(PreparedStatement.class, name -> name.equals("executeQuery") ? rows : null);
        return stub(Connection.class, name -> switch (name) {
            case "prepareStatement" -> query;
            case "getAutoCommit", "isValid" -> true;
            default -> null;
        });
    }

    @Override
    public Connection getConnection(String user, String password) {
        return getConnection();
    }

    private static <T> T stub(Class<T> type, Function<String, @Nullable Object> answers) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, _) -> {
            Object answer = answers.apply(method.getName());
            if (answer == null && method.getReturnType() == int.class) {
                return 0;
            }
            if (answer == null && method.getReturnType() == boolean.class) {
                return false;
            }
            return answer;
        }));
    }
}
