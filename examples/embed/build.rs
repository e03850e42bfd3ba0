fn main() {
    tickweave::build::Java::new("java").build();
}
