//! The plugin beside the rest of Bevy. Every file takes Bevy's prelude and ours together.

mod gizmos;
mod scenes;

use bevy::prelude::*;
use bevy_narrowphase::prelude::*;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        AssetPlugin::default(),
        CollisionPlugin::default(),
    ));
    app
}
