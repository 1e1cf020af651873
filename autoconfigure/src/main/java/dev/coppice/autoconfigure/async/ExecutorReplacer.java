package dev.coppice.autoconfigure.async;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.Extensions;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.boot.thread.Threading;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Swaps the definition of Boot's executor for ours. Boot still decides whether there is one, and still points
 * {@code @Async} at it, so an application's own executors and {@code spring.task.execution.mode} mean what they did.
 */
record ExecutorReplacer(Environment environment) implements BeanDefinitionRegistryPostProcessor {

    private static final String NAME = TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        if (Switches.isOn(environment, "coppice.async.enabled", Threading.VIRTUAL.isActive(environment))
                && registry.containsBeanDefinition(NAME)
                && String.valueOf(registry.getBeanDefinition(NAME).getFactoryBeanName())
                        .startsWith(TaskExecutionAutoConfiguration.class.getPackageName())) {
            RootBeanDefinition ours = new RootBeanDefinition(ExecutorReplacer.class);
            ours.setFactoryMethodName("executor");
            ours.setAutowireMode(AbstractBeanDefinition.AUTOWIRE_CONSTRUCTOR);
            registry.removeBeanDefinition(NAME);
            registry.registerBeanDefinition(NAME, ours);
        }
    }

    @SuppressWarnings("unused") // The factory method of the definition above.
    static SimpleAsyncTaskExecutor executor(
            TaskRuntime runtime,
            SimpleAsyncTaskExecutorBuilder builder,
            ThreadPoolTaskExecutorBuilder poolBuilder,
            TaskExecutionProperties properties,
            Environment environment) {
        boolean pooled = !Threading.VIRTUAL.isActive(environment)
                && Binder.get(environment).bind("spring.task.execution.pool", TaskExecutionProperties.Pool.class)
                        .isBound();
        PoolBounds bounds = pooled ? PoolBounds.of(properties.getPool()) : null;
        RuntimeTaskExecutor executor = builder.configure(new RuntimeTaskExecutor(runtime, bounds));
        if (!Threading.VIRTUAL.isActive(environment)) {
            // Boot's executor would have been a pool, and that has no getter for what its customizers set.
            poolBuilder.configure(new ThreadPoolTaskExecutor() {
                @Override
                public void setThreadFactory(@Nullable ThreadFactory factory) {
                    executor.setThreadFactory(factory);
                }
            });
        }
        Extensions extensions = Extensions.of(runtime);
        extensions.addFindings(() -> executor.findings(extensions.diagnostics().samplePeriod()));
        return executor;
    }
}
