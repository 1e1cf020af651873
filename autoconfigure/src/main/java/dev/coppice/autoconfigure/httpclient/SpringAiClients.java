package dev.coppice.autoconfigure.httpclient;

import com.openai.client.OpenAIClientAsync;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.support.Proxies;
import dev.coppice.spi.Caller;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.scheduler.Schedulers;

/**
 * Covers Spring AI's models. A stream is opened and read on threads of Reactor and of the vendor's SDK, so its caller
 * has to be carried there.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.ai.chat.model.ChatModel")
@ConditionalOnSingleCandidate(TaskRuntime.class)
class SpringAiClients {

    private static void carryCallersInReactor() {
        Schedulers.onScheduleHook("coppice", CarriedCaller::carry);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(AnthropicHttpClientBuilderCustomizer.class)
    static class Anthropic {

        @Bean
        AnthropicHttpClientBuilderCustomizer coppiceAnthropicCustomizer(ClientPolicies policies) {
            carryCallersInReactor();
            return builder -> builder.interceptor(new OkHttpCalls(() -> policies, true));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(OpenAiHttpClientBuilderCustomizer.class)
    static class OpenAi {

        @Bean
        OpenAiHttpClientBuilderCustomizer coppiceOpenAiCustomizer(ClientPolicies policies) {
            carryCallersInReactor();
            return builder -> builder.interceptor(new OkHttpCalls(() -> policies, true));
        }

        @Bean
        static OpenAiStreams coppiceOpenAiStreams(ConfigurableListableBeanFactory beans) {
            return new OpenAiStreams(beans);
        }
    }

    /** Its client is Boot's, but its stream does not pass a cancellation on. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(OllamaApi.class)
    static class Ollama {

        @Bean
        static BeanPostProcessor coppiceOllamaPostProcessor() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessBeforeInitialization(Object bean, String name) {
                    DirectFieldAccessor fields = bean instanceof OllamaApi ? new DirectFieldAccessor(bean) : null;
                    if (fields != null && fields.getPropertyValue("webClient") instanceof WebClient own) {
                        carryCallersInReactor();
                        fields.setPropertyValue("webClient",
                                own.mutate().filters(filters -> filters.addFirst(new StopWithCaller())).build());
                    }
                    return bean;
                }
            };
        }
    }

    /** OpenAI's SDK sends from the common pool, where only a header can say whose call it is. */
    record OpenAiStreams(ConfigurableListableBeanFactory beans) implements BeanPostProcessor {

        private static final String FIELD = "openAiClientAsync";

        /** A model that the application has built may lack the interceptor, which takes the header off again. */
        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
            if (bean instanceof OpenAiChatModel && beans.containsBeanDefinition(name) && String.valueOf(
                    beans.getBeanDefinition(name).getFactoryBeanName()).startsWith("org.springframework.ai.")) {
                DirectFieldAccessor fields = new DirectFieldAccessor(bean);
                if (fields.isReadableProperty(FIELD)
                        && fields.getPropertyValue(FIELD) instanceof OpenAIClientAsync own) {
                    fields.setPropertyValue(FIELD, Proxies.around(OpenAIClientAsync.class, own, call ->
                            call.getMethod().getName().equals("chat") && CarriedCaller.find() instanceof Caller caller
                                    ? workingFor(caller, own).chat() : call.proceed()));
                }
            }
            return bean;
        }

        /** Its reader carries the caller too, for the call that follows a tool's. */
        private static OpenAIClientAsync workingFor(Caller caller, OpenAIClientAsync client) {
            return client.withOptions(options -> options.putHeader(CarriedCaller.HEADER, CarriedCaller.tag(caller))
                    .streamHandlerExecutor(reader -> Thread.startVirtualThread(CarriedCaller.carry(caller, reader))));
        }
    }
}
