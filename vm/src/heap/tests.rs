//! The collector against a model. Each directed test has a twin with a fault put in, to show that it can fail.

use std::cell::RefCell;

use super::{
    COPYING_PER_PAUSE, FIRST_EDEN, Heap, LARGE, MAX_EDEN, MB, Ref, Shape, Storage, next_eden_size,
    object::{ELEMENTS, LENGTH, array_size},
};
use crate::memory::{Addr, Space};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sabotage {
    /// A slot keeps the old address of what it refers to.
    KeepStaleSlot,
    /// A card is not marked again when its referent stays young.
    ForgetCard,
    /// The marking does not learn what the guest has changed.
    HideFromMarker,
}

/// A node has a number and two references.
const NUMBER: usize = 8;
const LINKS: [usize; 2] = [16, 24];

struct World {
    heap: Heap,
    roots: RefCell<Vec<Ref>>,
    node: u32,
    array: u32,
    _shapes: Space,
}

impl World {
    unsafe fn new(limit: usize, stress: bool, sabotage: Option<Sabotage>) -> Self {
        let shapes = Space::reserve(4096).unwrap();
        let id = |shape: Shape| (Addr::of(shapes.place(|_| shape).unwrap()).0 - shapes.start().0) as u32;
        let node = id(Shape {
            size: 32,
            elements: None,
            references: LINKS.map(|offset| offset as u32).into(),
            strength: None,
        });
        let array = id(Shape::array(Storage::Reference));
        let heap = Heap::new(limit, shapes.start(), stress).unwrap();
        heap.sabotage.set(sabotage);
        Self { heap, roots: vec![Ref::NULL; 16].into(), node, array, _shapes: shapes }
    }

    fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        self.roots.borrow_mut().iter_mut().for_each(|root| each(Addr::of_mut(root)));
    }

    unsafe fn allocate(&self, id: u32, size: usize) -> Option<Ref> {
        let address = self.heap.allocate(size, false, &|each| self.for_roots(each))?;
        address.write(id);
        Some(address.into())
    }

    unsafe fn node(&self, number: u64) -> Ref {
        let node = self.allocate(self.node, 32).unwrap();
        node.at(NUMBER).write(number);
        node
    }

    unsafe fn array(&self, length: usize) -> Ref {
        let array = self.allocate(self.array, array_size(Storage::Reference, length)).unwrap();
        array.at(LENGTH).write(length as u32);
        array
    }

    fn root(&self, index: usize) -> Ref {
        self.roots.borrow()[index]
    }

    fn hold(&self, index: usize, object: Ref) {
        self.roots.borrow_mut()[index] = object;
    }

    unsafe fn minor(&self, times: usize) {
        (0..times).for_each(|_| self.heap.collect_young(&|each| self.for_roots(each)));
    }

    unsafe fn is_node(&self, object: Ref, number: u64) -> bool {
        object.class_id() == self.node && object.at(NUMBER).read::<u64>() == number
    }
}

unsafe fn survives_from_a_root(sabotage: Option<Sabotage>) -> bool {
    let world = World::new(MB, true, sabotage);
    world.hold(0, world.node(7));
    world.minor(1);
    world.is_node(world.root(0), 7)
}

#[test]
fn a_root_follows_its_object() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        assert!(survives_from_a_root(None));
        assert!(!survives_from_a_root(Some(Sabotage::KeepStaleSlot)));
    }
}

/// Stores a young object in the last slot of an array that is old or large, and collects.
unsafe fn survives_from_an_array(length: usize, barrier: bool, collections: usize, sabotage: Option<Sabotage>) -> bool {
    let world = World::new(16 * MB, true, sabotage);
    world.hold(0, world.array(length));
    world.minor(2);
    let young = world.node(7);
    let slot = world.root(0).at(ELEMENTS + 8 * (length - 1));
    if barrier {
        world.heap.store(slot, young)
    } else {
        slot.write(young)
    }
    world.minor(collections);
    world.is_node(slot.read(), 7)
}

#[test]
fn the_barrier_finds_young_objects_in_old_ones() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        for length in [1, 1000, LARGE] {
            assert!(survives_from_an_array(length, true, 1, None));
            assert!(!survives_from_an_array(length, false, 1, None));
        }
    }
}

#[test]
fn a_card_stays_marked_while_its_referent_is_young() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        for length in [1, 1000, LARGE] {
            assert!(survives_from_an_array(length, true, 2, None));
            assert!(!survives_from_an_array(length, true, 2, Some(Sabotage::ForgetCard)));
        }
    }
}

/// Moves the only reference to an old object from the unmarked end of a list to its marked start.
unsafe fn survives_a_move_behind_the_marker(sabotage: Option<Sabotage>) -> bool {
    let world = World::new(16 * MB, true, None);
    for number in 0..200 {
        let node = world.node(number);
        world.heap.store(node.at(LINKS[0]), world.root(0));
        world.hold(0, node);
    }
    world.heap.collect(&|each| world.for_roots(each));
    world.heap.spaces.borrow_mut().marker.get_or_insert_default();
    world.minor(1);
    let second_last = (0..198).fold(world.root(0), |node, _| node.at(LINKS[0]).read());
    world.heap.store(world.root(0).at(LINKS[1]), second_last.at(LINKS[0]).read());
    world.heap.store(second_last.at(LINKS[0]), Ref::NULL);
    world.heap.sabotage.set(sabotage);
    while world.heap.spaces.borrow().marker.is_some() {
        world.minor(1);
    }
    world.is_node(world.root(0).at(LINKS[1]).read(), 0)
}

#[test]
fn the_marking_learns_of_stores() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        assert!(survives_a_move_behind_the_marker(None));
        assert!(!survives_a_move_behind_the_marker(Some(Sabotage::HideFromMarker)));
    }
}

#[test]
fn old_objects_are_replaced_in_place_and_in_bounded_room() {
    // SAFETY: the world roots what it uses.
    unsafe {
        const SLOTS: usize = 50_000;
        let (world, mut rng) = (World::new(256 * MB, false, None), fastrand::Rng::with_seed(1));
        world.hold(0, world.array(SLOTS));
        world.hold(1, world.node(7));
        world.heap.collect(&|each| world.for_roots(each));
        let (place, mut numbers) = (world.root(1), vec![None; SLOTS]);
        for number in 0..600_000 {
            let (index, length) =
                (rng.usize(..SLOTS), if number % 50 == 0 { rng.usize(1..1000) } else { rng.usize(1..20) });
            world.hold(2, world.node(number));
            let holder = world.array(length);
            world.heap.store(holder.at(ELEMENTS + 8 * (length - 1)), world.root(2));
            world.heap.store(world.root(0).at(ELEMENTS + 8 * index), holder);
            numbers[index] = Some(number);
        }
        for (&holder, number) in world.root(0).elements::<Ref>().iter().zip(numbers) {
            assert!(number.is_none_or(|number| world.is_node(holder.elements()[holder.length() - 1], number)));
        }
        assert!(world.heap.stats().major_collections >= 3, "{:?}", world.heap.stats());
        assert_eq!(world.root(1), place);
        assert!(world.heap.spaces.borrow().footprint() < 48 * MB);
    }
}

#[test]
fn eden_grows_only_while_its_survivors_fit_a_pause() {
    let settled = |survivors: fn(usize) -> usize| {
        (0..10).fold(FIRST_EDEN, |size, _| next_eden_size(size, survivors(size), survivors(size) / 32))
    };
    assert!((COPYING_PER_PAUSE / 2..=COPYING_PER_PAUSE).contains(&(settled(|size| size) / 32)));
    assert_eq!(settled(|_| 2 * MB), MAX_EDEN);
    assert_eq!(settled(|_| 1000), FIRST_EDEN);
    assert!(next_eden_size(MAX_EDEN, MAX_EDEN, MAX_EDEN / 32) < MAX_EDEN);
}

#[test]
fn once_survivors_have_lasted_new_ones_become_old_at_once() {
    // SAFETY: the world roots what it uses, and nothing that it holds raw is used after an allocation.
    unsafe {
        for (lasts, is_young) in [(true, false), (false, true)] {
            let world = World::new(64 * MB, false, None);
            world.hold(0, world.array(20_000));
            world.minor(1);
            if !lasts {
                world.hold(0, Ref::NULL);
            }
            world.minor(1);
            world.hold(1, world.node(7));
            world.minor(1);
            assert!(world.is_node(world.root(1), 7));
            assert_eq!(world.heap.is_young(world.root(1)), is_young);
        }
    }
}

#[test]
fn stress_poisons_what_no_root_holds() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        for (stress, intact) in [(true, false), (false, true)] {
            let world = World::new(MB, stress, None);
            let lost = world.node(7);
            world.node(8);
            assert_eq!(world.is_node(lost, 7), intact);
        }
    }
}

#[test]
fn large_arrays_stay_in_place_and_are_freed() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        let world = World::new(8 * MB, false, None);
        world.hold(0, world.array(LARGE));
        let kept = world.root(0);
        for _ in 0..100 {
            let garbage = world.array(LARGE);
            assert!(garbage.elements::<u64>().iter().all(|&word| word == 0));
            world.heap.store(garbage.at(ELEMENTS), kept);
        }
        assert_eq!(world.root(0), kept);
    }
}

#[test]
fn the_limit_holds_and_the_heap_recovers() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        let world = World::new(4 * MB, false, None);
        let mut count = 0;
        while let Some(node) = world.allocate(world.node, 32) {
            world.heap.store(node.at(LINKS[0]), world.root(0));
            world.hold(0, node);
            count += 1;
        }
        assert!((3 * MB..=4 * MB).contains(&(count * 32)), "{count}");
        world.hold(0, Ref::NULL);
        assert!(world.allocate(world.array, 3 * MB).is_some());
    }
}

/// Rewires a graph at random, and compares it with a model in which a node's number is its index.
unsafe fn random_graph(stress: bool, steps: usize) {
    let world = World::new(64 * MB, stress, None);
    let mut state = 0x9E37_79B9_7F4A_7C15u64;
    let mut random = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    // The roots of the graph are the elements of an old array and a large one.
    const SLOTS: usize = 200;
    let slot = |index: usize| world.root(index % 2).at(ELEMENTS + 8 * index * if index % 2 == 1 { 150 } else { 1 });
    world.hold(0, world.array(SLOTS));
    world.hold(1, world.array(LARGE / 8));
    let (mut held, mut links) = ([None::<usize>; SLOTS], Vec::<[Option<usize>; 2]>::new());
    for step in 1..=steps {
        let (from, to, side) = (random(SLOTS), random(SLOTS), random(2));
        let node = world.node(links.len() as u64);
        world.heap.store(node.at(LINKS[0]), slot(from).read());
        links.push([held[from], None]);
        if let Some(parent) = held[to].filter(|_| random(3) == 0) {
            world.heap.store(slot(to).read::<Ref>().at(LINKS[side]), node);
            links[parent][side] = Some(links.len() - 1);
        } else {
            world.heap.store(slot(to), node);
            held[to] = Some(links.len() - 1);
        }
        if step % (steps / 10) != 0 {
            continue;
        }
        let mut seen = vec![None; links.len()];
        let mut pending: Vec<(Ref, _)> = (0..SLOTS).map(|index| (slot(index).read(), held[index])).collect();
        while let Some((object, number)) = pending.pop() {
            assert_eq!(object.is_null(), number.is_none());
            let Some(number) = number else { continue };
            assert!(world.is_node(object, number as u64));
            match seen[number].replace(object) {
                Some(earlier) => assert_eq!(earlier, object),
                None => pending.extend((0..2).map(|side| (object.at(LINKS[side]).read(), links[number][side]))),
            }
        }
    }
    assert!(world.heap.stats().minor_collections > 3);
}

#[test]
fn a_random_graph_matches_its_model() {
    // SAFETY: the world roots what it uses. What a twin leaves stale is still mapped, and is read as numbers.
    unsafe {
        random_graph(false, 1_000_000);
        random_graph(true, 5_000);
    }
}
