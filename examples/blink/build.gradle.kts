plugins {
    application
    id("tickweave")
}

repositories {
    mavenCentral()
}

dependencies {
    testImplementation("junit:junit:4.13.2")
}

application {
    mainClass = "blink.Lamp"
}
