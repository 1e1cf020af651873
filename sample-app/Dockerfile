# After ./mvnw package: docker build -t coppice-sample-app:0.1.0 sample-app
FROM eclipse-temurin:25-jre
COPY target/coppice-sample-app-0.1.0.jar /app.jar
USER 1000
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-jar", "/app.jar"]
