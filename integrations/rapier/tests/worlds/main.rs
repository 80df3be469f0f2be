//! Rapier on our dispatcher, in both precisions. Worlds keep Rapier's default settings.

#[cfg(feature = "f32")]
#[path = "."]
mod single {
    use rapier2d as rapier;
    mod changes;
    mod games;
    mod hooks;
    mod queries;
    mod saving;
    mod scenes;
    mod simulations;
    mod sliding;
    mod users_shapes;
}

#[cfg(feature = "f64")]
#[path = "."]
mod double {
    use rapier2d_f64 as rapier;
    mod changes;
    mod games;
    mod hooks;
    mod queries;
    mod scenes;
    mod simulations;
    mod sliding;
    mod users_shapes;
}
