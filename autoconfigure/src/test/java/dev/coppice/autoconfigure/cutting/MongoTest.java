package dev.coppice.autoconfigure.cutting;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.cutting.Scripted.passTheDeadline;
import static dev.coppice.autoconfigure.cutting.Scripted.profile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.CursorType;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Server;
import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.mongodb.autoconfigure.MongoClientSettingsBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.mongodb.core.aggregation.Aggregation;
import org.springframework.data.mongodb.core.query.Query;
import org.springframework.web.context.request.async.DeferredResult;

/** MongoDB's synchronous driver, against the server. */
class MongoTest {

    private static Server mongo;
    private App app;

    @BeforeAll
    static void startMongo() throws Exception {
        mongo = Server.mongoDb();
    }

    @AfterAll
    static void stopMongo() throws IOException {
        mongo.close();
    }

    @AfterEach
    void stop() {
        app.close();
    }

    private void start(boolean virtual) {
        app = Scripted.start(List.of(App.WithoutDatabase.class, Commands.class), virtual, "test.with=data.mongodb",
                "spring.mongodb.uri=mongodb://127.0.0.1:" + mongo.port() + "/test");
        orders().drop();
        orders().insertMany(List.of(new Document(), new Document(), new Document()));
    }

    private MongoCollection<Document> orders() {
        return app.bean(MongoClient.class).getDatabase("test").getCollection("orders");
    }

    private boolean isRunning() {
        return app.bean(MongoClient.class).getDatabase("admin").aggregate(List.of(Document.parse("{$currentOp: {}}"),
                Document.parse("{$match: {'command.find': 'orders'}}"))).first() != null;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueryEndsOnTheServerAndIsNamed(boolean virtual) {
        start(virtual);
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET",
                () -> orders().find(new Document("$where", "sleep(100000) || true")).first());
        eventually(this::isRunning);
        passTheDeadline(app);

        assertThat(answer.join().statusCode()).isEqualTo(504);
        eventually(() -> !isRunning());
        assertThat(profile(app, "GET /run").waits()).extracting("kind", "subject", "deadlines")
                .containsExactly(tuple("mongodb", "127.0.0.1:" + mongo.port(), 1L));
    }

    private Long maxTimeOf(Runnable call) {
        Commands commands = app.bean(Commands.class);
        commands.sent.clear();
        app.bean(TaskRuntime.class).runScope("work", Duration.ofSeconds(2), _ -> call.run());
        BsonDocument first = commands.sent.getFirst();
        return first.containsKey("maxTimeMS") ? first.getNumber("maxTimeMS").longValue() : null;
    }

    @Test
    void onlyAQueryIsToldTheTimeLeftAndAShorterTimeOfTheApplicationsStands() {
        start(true);
        MongoTemplate template = app.bean(MongoTemplate.class);

        assertThat(maxTimeOf(() -> assertThat(orders().find().batchSize(1)).hasSize(3))).isEqualTo(2050);
        assertThat(maxTimeOf(() -> template.count(new Query(), "orders"))).isEqualTo(2050);
        assertThat(maxTimeOf(() -> orders().find().maxTime(1, TimeUnit.SECONDS).first())).isEqualTo(1000);
        assertThat(maxTimeOf(() -> orders().find().maxTime(1, TimeUnit.HOURS).first())).isEqualTo(2050);
        assertThat(maxTimeOf(() -> orders().updateMany(new Document(), Document.parse("{$set: {a: 1}}")))).isNull();
        assertThat(maxTimeOf(() -> template.stream(new Query(), Document.class, "orders").close())).isNull();
        assertThat(maxTimeOf(() -> template.aggregateStream(
                Aggregation.newAggregation(Aggregation.limit(1)), "orders", Document.class).close())).isNull();
    }

    @Test
    void aWriteIsAnEffectAndAReadIsNot() {
        start(true);
        RootScope root = app.bean(TaskRuntime.class).rootScope(RootScope.REQUEST, "POST /orders").allOrNothing();
        root.run(_ -> {
            orders().countDocuments();
            assertThat(root.hasEffects()).isFalse();
            orders().insertOne(new Document());
            assertThat(root.hasEffects()).isTrue();
        });
    }

    @Test
    void aTailableCursorIsNoStall() {
        start(true);
        MongoDatabase database = app.bean(MongoClient.class).getDatabase("test");
        database.createCollection("news", new CreateCollectionOptions().capped(true).sizeInBytes(4096));
        MongoCollection<Document> news = database.getCollection("news");
        news.insertOne(new Document("text", "old"));
        CompletableFuture<HttpResponse<String>> answer = Scripted.send(app, "GET", () -> {
            DeferredResult<String> result = new DeferredResult<>();
            app.context().getBean("applicationTaskExecutor", Executor.class).execute(() -> {
                try (MongoCursor<Document> cursor = news.find().cursorType(CursorType.TailableAwait).cursor()) {
                    cursor.next();
                    result.setResult(cursor.next().getString("text"));
                }
            });
            return result;
        });
        eventually(() -> app.bean(Commands.class).sent.stream().anyMatch(command -> command.containsKey("getMore")));
        app.bean(ManualClock.class).advance(Duration.ofMinutes(1));
        news.insertOne(new Document("text", "new"));

        assertThat(answer.join().body()).isEqualTo("new");
    }

    static class Commands {

        final List<BsonDocument> sent = new CopyOnWriteArrayList<>();

        @Bean
        MongoClientSettingsBuilderCustomizer listener() {
            return settings -> settings.addCommandListener(new CommandListener() {
                @Override
                public void commandStarted(CommandStartedEvent event) {
                    sent.add(event.getCommand().clone());
                }
            });
        }
    }
}
