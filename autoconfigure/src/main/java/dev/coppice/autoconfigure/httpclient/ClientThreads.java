package dev.coppice.autoconfigure.httpclient;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.async.WorkerThreads;
import dev.coppice.autoconfigure.support.Runtimes;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.http.client.JdkClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.core.Ordered;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * With virtual threads on, Boot has the JDK's client start one for each step of an exchange. Where the workers carry
 * the service, this moves those there too. It waits for the other beans, because the runtime may depend on a client.
 */
final class ClientThreads implements
        ClientHttpRequestFactoryBuilderCustomizer<JdkClientHttpRequestFactoryBuilder>, SmartInitializingSingleton,
        Ordered {

    private static final String PREFIX = "httpclient-";

    private final ObjectProvider<TaskRuntime> runtimes;
    private volatile Executor executor = new VirtualThreadTaskExecutor(PREFIX);

    ClientThreads(ObjectProvider<TaskRuntime> runtimes) {
        this.runtimes = runtimes;
    }

    @Override
    public JdkClientHttpRequestFactoryBuilder customize(JdkClientHttpRequestFactoryBuilder builder) {
        return builder.withExecutor(step -> executor.execute(step));
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (runtimes.getIfUnique() instanceof TaskRuntime runtime && Runtimes.takesRequests(runtime)) {
            executor = new WorkerThreads(runtime, PREFIX);
        }
    }

    /** It is the first, so that an application's own executor replaces it. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
