package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.fleet.SharesScript.SCRIPT;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisScriptingCommands;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Keeps a connection of its own from the application's Lettuce client, and opens a new one after any failure. The
 * factory's shared connection would wait up to 30 s before it tried again, and holds up the application while it opens.
 *
 * <p>A call takes the connection, and puts it back if all went well. So one that hangs keeps no later call waiting.
 */
final class LettuceLink implements Link {

    private final LettuceConnectionFactory factory;
    private final Link shared;
    private final AtomicReference<@Nullable Connection> idle = new AtomicReference<>();
    private final AtomicBoolean looking = new AtomicBoolean();

    private LettuceLink(LettuceConnectionFactory factory) {
        this.factory = factory;
        this.shared = new FactoryLink(factory);
    }

    static Link to(RedisConnectionFactory connections) {
        return connections instanceof LettuceConnectionFactory lettuce
                ? new LettuceLink(lettuce) : new FactoryLink(connections);
    }

    @Override
    public @Nullable String run(Call call, BooleanSupplier wanted) throws Exception {
        Connection connection = idle.getAndSet(null);
        if (connection != null && !connection.state.isOpen()) {
            connection.close();
            connection = null;
        }
        try {
            connection = connection == null ? connect() : connection;
            if (connection == null) {
                return shared.run(call, wanted);
            }
            // One that took long to open is kept all the same, or none might ever be used.
            String answer = wanted.getAsBoolean() ? connection.run(call) : null;
            keep(connection);
            return answer;
        } catch (RuntimeException failure) {
            if (connection != null) {
                connection.close();
            }
            if (!(failure instanceof RedisCommandExecutionException)) {
                lookForTheMaster();
            }
            throw failure;
        }
    }

    /** In a cluster, the slot may have moved away from a node that does not answer. */
    private void lookForTheMaster() {
        if (factory.getNativeClient() instanceof RedisClusterClient cluster && looking.compareAndSet(false, true)) {
            var _ = cluster.refreshPartitionsAsync().whenComplete((_, _) -> looking.set(false));
        }
    }

    /** Answers null for a fixed list of master and replicas, whose client knows no address. */
    private @Nullable Connection connect() {
        if (factory.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
            StatefulRedisClusterConnection<String, String> opened = cluster.connect();
            return new Connection(opened, opened.sync());
        }
        RedisClient client = (RedisClient) factory.getRequiredNativeClient();
        try {
            StatefulRedisConnection<String, String> opened = client.connect();
            return new Connection(opened, opened.sync());
        } catch (IllegalStateException _) {
            return null;
        }
    }

    private void keep(Connection connection) {
        if (!idle.compareAndSet(null, connection)) {
            connection.close();
        }
    }

    @Override
    public void disconnect() {
        if (idle.getAndSet(null) instanceof Connection connection) {
            connection.state.close(); // To the end, or the client would close it again, and warn.
        }
    }

    private record Connection(StatefulConnection<String, String> state, RedisScriptingCommands<String, String> redis) {

        Connection {
            state.setTimeout(Member.PERIOD);
        }

        String run(Call call) {
            String[] keys = call.keys().toArray(String[]::new);
            String[] arguments = call.arguments().toArray(String[]::new);
            try {
                return redis.evalsha(SCRIPT.getSha1(), ScriptOutputType.VALUE, keys, arguments);
            } catch (RedisNoScriptException _) {
                return redis.eval(SCRIPT.getScriptAsString(), ScriptOutputType.VALUE, keys, arguments);
            }
        }

        void close() {
            var _ = state.closeAsync();
        }
    }
}
