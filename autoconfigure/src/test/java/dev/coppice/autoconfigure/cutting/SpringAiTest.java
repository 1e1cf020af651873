package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.cutting.Scripted.passTimeUntil;
import static dev.coppice.autoconfigure.cutting.Scripted.profile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import okhttp3.Interceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** Spring AI's own clients, against a model that stalls. */
class SpringAiTest {

    private final Upstream upstream = new Upstream();
    private App app;

    SpringAiTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        upstream.close();
        app.close();
    }

    private void start(String vendor, boolean virtual) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Chat.class), virtual, "test.with=webclient,ai",
                "spring.ai.model.chat=" + vendor, "spring.ai." + vendor + ".base-url=" + upstream.url(),
                "spring.ai.openai.api-key=none", "spring.ai.anthropic.api-key=none", "spring.ai.model.embedding=none",
                "spring.ai.model.image=none", "spring.ai.model.moderation=none", "spring.ai.model.audio.speech=none",
                "spring.ai.model.audio.transcription=none", "spring.ai.ollama.chat.model=m",
                "coppice.web.cancel-on-disconnect=true", "coppice.limits.host.permits=1",
                "coppice.limits.host.hosts=" + upstream.host());
    }

    static Stream<Arguments> streams() {
        return Stream.of("openai", "anthropic", "ollama").flatMap(vendor -> Stream.of(
                Arguments.of(vendor, "/flux", false), Arguments.of(vendor, "/flux", true),
                Arguments.of(vendor, "/blocked", false), Arguments.of(vendor, "/call", false)));
    }

    private static void sendAToken(String vendor, Upstream.Call call) throws IOException {
        call.begin(200, vendor.equals("ollama") ? "application/x-ndjson" : "text/event-stream").send(switch (vendor) {
            case "openai" -> """
                    data: {"id":"1","object":"chat.completion.chunk","created":1,"model":"m","choices":[\
                    {"index":0,"delta":{"role":"assistant","content":"Hello"},"finish_reason":null}]}

                    """;
            case "anthropic" -> """
                    event: message_start
                    data: {"type":"message_start","message":{"id":"1","type":"message","role":"assistant",\
                    "model":"m","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}

                    event: content_block_delta
                    data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hello"}}

                    """;
            default -> """
                    {"model":"m","message":{"role":"assistant","content":"Hello"},"done":false}
                    """;
        });
    }

    private Upstream.Call open(String vendor, StreamReader reader, boolean afterAToken) throws Exception {
        Upstream.Call call = upstream.next();
        assertThat(call.head()).doesNotContainIgnoringCase("coppice");
        assertThat(call.head().indexOf("Shop: acme") > 0).isEqualTo(!vendor.equals("ollama"));
        if (afterAToken) {
            sendAToken(vendor, call);
            reader.await("Hello");
        }
        assertThat(app.bean(TaskRuntime.class).limit("host").inUse()).isOne();
        return call;
    }

    private void assertIsOver(Upstream.Call call) throws InterruptedException {
        call.awaitClosed();
        eventually(() -> app.bean(TaskRuntime.class).limit("host").inUse() == 0);
        assertThat(upstream.hasAnotherCall()).isFalse();
    }

    @ParameterizedTest
    @MethodSource("streams")
    void aDeadlineClosesTheModelsStream(String vendor, String path, boolean afterAToken) throws Exception {
        start(vendor, false);
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call call = open(vendor, reader, afterAToken);
            passTimeUntil(app, reader::hasEnded);

            assertThat(reader.all()).startsWith(afterAToken ? "HTTP/1.1 200" : "HTTP/1.1 504");
            assertIsOver(call);
            assertThat(profile(app, "GET " + path).waits()).extracting("subject", "deadlines")
                    .containsExactly(tuple(upstream.host(), 1L));
        }
    }

    @ParameterizedTest
    @MethodSource("streams")
    void soDoesAReaderWhoLeaves(String vendor, String path, boolean afterAToken) throws Exception {
        start(vendor, true);
        try (StreamReader reader = new StreamReader(app, path)) {
            Upstream.Call call = open(vendor, reader, afterAToken);
            reader.leave();

            assertIsOver(call);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"openai", "anthropic", "ollama"})
    void aStreamThatEndsIsWhole(String vendor) throws Exception {
        start(vendor, true);
        try (StreamReader reader = new StreamReader(app, "/flux")) {
            open(vendor, reader, true).end();

            assertThat(reader.all()).endsWith("\r\n0\r\n\r\n");
            eventually(() -> app.bean(TaskRuntime.class).limit("host").inUse() == 0);
        }
    }

    @RestController
    static class Chat {

        private static final Interceptor SHOP =
                chain -> chain.proceed(chain.request().newBuilder().header("Shop", "acme").build());

        private final ChatClient client;

        /** The advisor moves the subscription to another thread. */
        Chat(ChatClient.Builder builder) {
            client = builder.defaultAdvisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "1")
                    .advisors(MessageChatMemoryAdvisor.builder(MessageWindowChatMemory.builder().build()).build()))
                    .build();
        }

        @Bean
        static OpenAiHttpClientBuilderCustomizer openAiShop() {
            return builder -> builder.interceptor(SHOP);
        }

        @Bean
        static AnthropicHttpClientBuilderCustomizer anthropicShop() {
            return builder -> builder.interceptor(SHOP);
        }

        @GetMapping(path = "/flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<String> flux() {
            return client.prompt("Hi").stream().content();
        }

        @GetMapping("/blocked")
        String blocked() {
            return flux().blockLast();
        }

        @GetMapping("/call")
        String call() {
            return client.prompt("Hi").call().content();
        }
    }
}
