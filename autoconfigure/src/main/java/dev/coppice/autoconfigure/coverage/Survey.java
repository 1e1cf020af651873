package dev.coppice.autoconfigure.coverage;

import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.Switches;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.web.context.reactive.ConfigurableReactiveWebEnvironment;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells from the beans which ways in and out an application uses, and whether each is covered. It makes no bean. */
final class Survey {

    private static final String OURS = "dev.coppice.";
    private static final String EXECUTOR = TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final CoppiceProperties properties;
    private final List<Coverage.Item> items = new ArrayList<>();

    Survey(ConfigurableApplicationContext context, CoppiceProperties properties) {
        this.context = context;
        this.beans = context.getBeanFactory();
        this.properties = properties;
    }

    List<Coverage.Item> items() {
        if (context.getEnvironment() instanceof ConfigurableReactiveWebEnvironment) {
            add("requests", "web", "WebFlux does not give a request a thread");
        } else if (hasBean("jakarta.servlet.ServletContext")) {
            add("requests", "web", unlessDefined("coppiceRequestFilter"));
        }
        if (hasBean("io.grpc.BindableService") || hasBean("org.springframework.grpc.client.GrpcChannelFactory")) {
            add("gRPC", "grpc", unlessDefined("coppiceGrpcCallRoots"));
        }
        listeners("Kafka", "kafka.config.internalKafkaListenerEndpointRegistry");
        listeners("Rabbit", "amqp.rabbit.config.internalRabbitListenerEndpointRegistry");
        listeners("JMS", "jms.config.internalJmsListenerEndpointRegistry");
        if (beans.containsBean(TaskManagementConfigUtils.SCHEDULED_ANNOTATION_PROCESSOR_BEAN_NAME)) {
            add("@Scheduled", "scheduling", unlessDefined("coppiceSchedulingConfigurer"));
        }
        if (hasBean("org.quartz.Scheduler")) {
            add("Quartz jobs", "scheduling", unlessDefined("coppiceQuartzJobs"));
        }
        if (beans.containsBean(TaskManagementConfigUtils.ASYNC_ANNOTATION_PROCESSOR_BEAN_NAME)) {
            add("@Async", "async", asyncGap());
        }
        for (String source : namesOf("javax.sql.DataSource")) {
            add("DataSource '" + source + "'", "jdbc", beans.containsSingleton(source)
                    ? "it was made before Coppice could wrap it. See which post-processor depends on it"
                    : unlessDefined("coppiceDataSourcePostProcessor"));
        }
        if (hasBean("org.springframework.web.client.RestClient$Builder")) {
            add("the HTTP clients that Boot builds", "http-client", unlessDefined("coppiceClientPolicies"));
        }
        clients("WebClient", "org.springframework.web.reactive.function.client.WebClient",
                "org.springframework.web.reactive.function.client.WebClient$Builder");
        clients("Feign", "org.springframework.cloud.openfeign.FeignClientFactory");
        clients("OkHttp", "okhttp3.OkHttpClient");
        clients("Spring AI", "org.springframework.ai.openai.OpenAiChatModel",
                "org.springframework.ai.anthropic.AnthropicChatModel", "org.springframework.ai.ollama.api.OllamaApi");
        if (hasBean("org.springframework.data.redis.connection.RedisConnectionFactory")
                || hasBean("org.redisson.api.RedissonClient")) {
            add("Redis", "redis", unlessDefined("coppiceRedisReads"));
        }
        if (hasBean("com.mongodb.client.MongoClient")) {
            add("MongoDB", "mongo", unlessDefined("coppiceMongoPostProcessor"));
        }
        if (!properties.fleetPermits().isEmpty()) {
            add("limits across replicas", "fleet", unlessDefined("coppiceFleet"));
        }
        return items;
    }

    private void add(String subject, String integration, @Nullable String gap) {
        String property = "coppice." + integration + ".enabled";
        String reason = Switches.isOn(context.getEnvironment(), property, true) ? gap : property + " is false";
        items.add(new Coverage.Item(subject, reason == null, reason));
    }

    private @Nullable String unlessDefined(String bean) {
        return beans.containsBean(bean) ? null : "its auto-configuration is excluded, or finds no single TaskRuntime";
    }

    private void clients(String library, String... types) {
        if (Stream.of(types).anyMatch(this::hasBean)) {
            add(library, "http-client", unlessDefined("coppiceClientPolicies"));
        }
    }

    private void listeners(String broker, String registry) {
        String bean = "org.springframework." + registry;
        if (beans.containsBean(bean)) {
            add(broker + " listeners", broker.toLowerCase(Locale.ROOT),
                    isOurs(bean) ? null : "their endpoint registry is not Coppice's");
        }
    }

    private @Nullable String asyncGap() {
        for (String configurer : beans.getBeanNamesForType(AsyncConfigurer.class, true, false)) {
            if (choosesAnExecutor(configurer)) {
                return "the AsyncConfigurer '" + configurer + "' chooses its executor";
            }
        }
        if (!beans.containsBeanDefinition(EXECUTOR) || !isBoots(beans.getBeanDefinition(EXECUTOR))) {
            List<String> own = Stream.of(beans.getBeanNamesForType(Executor.class, true, false))
                    .filter(name -> !name.startsWith("coppice") && !name.equals("taskScheduler")).toList();
            return "the application has its own executor " + own + ". Give that @Bean(defaultCandidate = false), or "
                    + "set spring.task.execution.mode=force";
        }
        return String.valueOf(beans.getBeanDefinition(EXECUTOR).getBeanClassName()).startsWith(OURS)
                ? null : "virtual threads are off. Turn them on, or set coppice.async.enabled=true";
    }

    /** Whether it is Boot's executor, or the one that has taken its place. */
    private static boolean isBoots(BeanDefinition executor) {
        return String.valueOf(executor.getBeanClassName()).startsWith(OURS)
                || String.valueOf(executor.getFactoryBeanName()).startsWith("org.springframework.boot.");
    }

    /** By its declared type, because Boot wraps the bean. */
    private boolean choosesAnExecutor(String configurer) {
        Class<?> type = beans.containsBeanDefinition(configurer)
                ? beans.getMergedBeanDefinition(configurer).getResolvableType().toClass() : Object.class;
        return ReflectionUtils.findMethod(type, "getAsyncExecutor") instanceof Method method
                && !method.getDeclaringClass().getName().startsWith("org.springframework.");
    }

    private boolean isOurs(String bean) {
        return beans.getType(bean, false) instanceof Class<?> type && type.getName().startsWith(OURS);
    }

    private boolean hasBean(String type) {
        return !namesOf(type).isEmpty();
    }

    private List<String> namesOf(String type) {
        ClassLoader loader = context.getClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? List.of(beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false))
                : List.of();
    }
}
