//! Rapier's snapshots.

use narrowphase_rapier::Dispatcher;

use super::scenes::*;

fn reloaded(world: &PhysicsWorld) -> PhysicsWorld {
    postcard::from_bytes(&postcard::to_allocvec(world).unwrap()).unwrap()
}

#[test]
fn a_loaded_world_goes_on_to_the_same_bits() {
    for (name, ring) in rings() {
        let mut world = ours();
        add_drum(&mut world, &ring);
        run(&mut world, 90);
        let mut loaded = reloaded(&world);
        loaded.narrow_phase.set_query_dispatcher(Dispatcher::new());
        run(&mut world, 60);
        // Another thread has converted no polygon yet.
        std::thread::scope(|scope| drop(scope.spawn(|| run(&mut loaded, 60))));
        assert_eq!(positions(&loaded), positions(&world), "{name}");
    }
}

#[test]
fn a_saved_world_also_runs_on_the_other_dispatcher() {
    for (name, ring) in rings() {
        let mut world = ours();
        add_drum(&mut world, &ring);
        run(&mut world, 90);
        let mut on_stock = reloaded(&world);
        run(&mut on_stock, 60);
        let mut on_ours = reloaded(&on_stock);
        on_ours.narrow_phase.set_query_dispatcher(Dispatcher::new());
        run(&mut on_ours, 60);
        assert!(positions(&on_ours).iter().all(|at| at.length() < 4.3), "{name}");
    }
}
