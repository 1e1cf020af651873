package dev.coppice.autoconfigure.fleet;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Borrows a connection for each call, as the application does. That suits a client that connects on demand. */
final class FactoryLink implements Link {

    /** Calls that hang end only with the client's own timeout, and must not take all of the application's pool. */
    private static final int AT_ONCE = 3;
    /** After a restart each connection in a pool fails once, and a pool has eight by default. */
    private static final int TRIES = 10;

    private final StringRedisTemplate redis;
    private final Semaphore running = new Semaphore(AT_ONCE);

    FactoryLink(RedisConnectionFactory connections) {
        this.redis = new StringRedisTemplate(connections);
    }

    @Override
    public String run(Call call, BooleanSupplier wanted) throws TimeoutException {
        if (!running.tryAcquire()) {
            throw new TimeoutException("Earlier calls still wait for a connection or an answer.");
        }
        try {
            for (int tries = 1; ; tries++) {
                try {
                    return requireNonNull(redis.execute(SharesScript.SCRIPT, call.keys(), call.arguments().toArray()));
                } catch (DataAccessResourceFailureException broken) {
                    if (tries == TRIES || !wanted.getAsBoolean()) {
                        throw broken;
                    }
                }
            }
        } finally {
            running.release();
        }
    }
}
