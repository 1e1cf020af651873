package dev.coppice.autoconfigure.redis;

import dev.coppice.Body;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Caller;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.RFuture;
import org.redisson.api.options.ObjectParams;
import org.redisson.client.codec.Codec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.command.CommandAsyncService;
import org.redisson.command.CommandBatchService;
import org.redisson.connection.NodeSource;
import org.springframework.beans.DirectFieldAccessor;

/** Redisson's own executor, which each of its objects sends through. The library has no listener for commands. */
final class RedissonCommands extends CommandAsyncService {

    private RedissonCommands(CommandAsyncExecutor original, boolean trackChanges) {
        super(original, trackChanges);
    }

    private RedissonCommands(CommandAsyncExecutor original, ObjectParams options) {
        super(original, options);
    }

    /** Takes the place of the executor of {@code bean}, if that is a client with the usual one. */
    static void install(Object bean) {
        if (bean instanceof Redisson client && client.getCommandExecutor().getClass() == CommandAsyncService.class) {
            new DirectFieldAccessor(client)
                    .setPropertyValue("commandExecutor", new RedissonCommands(client.getCommandExecutor(), false));
        }
    }

    @Override
    public CommandAsyncExecutor copy(boolean trackChanges) {
        return new RedissonCommands(this, trackChanges);
    }

    @Override
    public CommandAsyncExecutor copy(ObjectParams options) {
        return new RedissonCommands(this, options);
    }

    @Override
    public <V, R> RFuture<R> async(boolean readOnly, NodeSource node, Codec codec, RedisCommand<V> command,
            Object[] arguments, boolean ignoreRedirect, boolean noRetry) {
        noteUnless(readOnly);
        return super.async(readOnly, node, codec, command, arguments, ignoreRedirect, noRetry);
    }

    @Override
    public <T, R> RFuture<R> evalAsync(NodeSource node, boolean readOnly, Codec codec, RedisCommand<T> command,
            String script, List<Object> keys, boolean noRetry, Object... arguments) {
        noteUnless(readOnly);
        return super.evalAsync(node, readOnly, codec, command, script, keys, noRetry, arguments);
    }

    @Override
    protected CommandBatchService createCommandBatchService(int replicas, boolean aof, long timeout) {
        noteUnless(false);
        return super.createCommandBatchService(replicas, aof, timeout);
    }

    @Override
    public CommandBatchService createCommandBatchService(BatchOptions options) {
        noteUnless(false);
        return super.createCommandBatchService(options);
    }

    /** It never throws, because the command's buffers would not be released. */
    private static void noteUnless(boolean readOnly) {
        if (!readOnly && Caller.current() instanceof Caller caller) {
            caller.noteEffect(RedisWaits.EFFECT);
        }
    }

    @Override
    public <V> V get(RFuture<V> reply) {
        return await(() -> super.get(reply));
    }

    @Override
    public <V> V get(CompletableFuture<V> reply) {
        return await(() -> super.get(reply));
    }

    private <V> V await(Body<V, RuntimeException> reply) {
        CancelPoint point = CancelPoint.before(CancelPoint.Kind.REDIS, null);
        V value = RedisWaits.<V, RuntimeException>around(RedisWaits.at(address()), reply);
        point.after();
        return value;
    }

    /** Without a user or password. */
    private @Nullable String address() {
        return getServiceManager().getConfig().getMasterAddress() instanceof String url
                ? url.substring(Math.max(url.lastIndexOf('@'), url.lastIndexOf('/')) + 1) : null;
    }
}
